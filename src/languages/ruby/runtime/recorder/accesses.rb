# frozen_string_literal: true

module BreakwaterAgent
  # Reads what a path names without running any of the program's methods, and turns values into JSON.
  class Accesses
    UNKNOWN = Object.new.freeze
    DEFINED = Kernel.instance_method(:instance_variable_defined?)
    FETCH = [Array, Hash].to_h { |type| [type, type.instance_method(:fetch)] }.freeze
    PLAIN = /\A[^"\\\x00-\x1f]*\z/

    def initialize(chars)
      @preview = Preview.new(chars, inspects: false)
      @ids = ObjectSpace::WeakMap.new
      @last_id = 0
    end

    def text(value) = @preview.of(value)
    def quote(text) = text.match?(PLAIN) ? "\"#{text}\"" : Json.generate(text)
    def id(object) = @ids[object] ||= (@last_id += 1)

    # A `RecordedValue`.
    def json(value)
      case value
      when Numeric, Symbol, nil, true, false, Range then quote(text(value))
      else "[#{quote(text(value))},#{id(value)}]"
      end
    end

    def value(path, binding)
      return variable(path.name, binding) unless path.holder

      holder = value(path.holder, binding)
      return UNKNOWN if UNKNOWN.equal?(holder)

      path.name ? attribute(holder, path.name) : entry(holder, key(path, binding))
    end

    # The `object` and `key` of a `read` or `write`, as JSON.
    def place(path, binding)
      return "#{id(binding.receiver)},#{quote(".#{path.name[1..]}")}" unless path.holder

      last = path.name ? ".#{path.name}" : "[#{text(key(path, binding))}]"
      "#{id(value(path.holder, binding))},#{quote(last)}"
    end

    def local?(path) = !path.holder && !path.name.start_with?('@')

    private

    def key(path, binding) = path.index ? value(path.index, binding) : path.literal

    def variable(name, binding)
      return binding.receiver if name == :self
      return field(binding.receiver, name) if name.start_with?('@')

      binding.local_variable_defined?(name) ? binding.local_variable_get(name) : UNKNOWN
    rescue NameError
      UNKNOWN # Ruby 4 refuses a numbered parameter.
    end

    def field(object, name)
      DEFINED.bind_call(object, name) ? Preview::KERNEL[:instance_variable_get].bind_call(object, name) : UNKNOWN
    end

    # Only a member of a Struct or Data, or what `attr_reader` gives: another method may return anything.
    def attribute(object, name)
      found = Struct === object || Preview.data?(object) ? Preview.parts(object).to_h.fetch(name, UNKNOWN) : field(object, :"@#{name}")
      type = Preview.class_of(object)
      return UNKNOWN if UNKNOWN.equal?(found) || !(type.method_defined?(name) || type.private_method_defined?(name))

      RubyVM::InstructionSequence.of(type.instance_method(name)) ? UNKNOWN : found
    end

    # Looking up another key would call its `hash`, and a subclass may have a `[]` of its own.
    def entry(holder, key)
      type = Preview.class_of(holder)
      plain = Integer === key || (type == Hash && (Symbol === key || Preview.class_of(key) == String))
      plain && FETCH.key?(type) ? FETCH[type].bind_call(holder, key, UNKNOWN) : UNKNOWN
    rescue RangeError
      UNKNOWN
    end
  end
end
