# frozen_string_literal: true

module BreakwaterAgent
  # A value's text in Ruby's notation, at a cost that does not grow with its size.
  class Preview
    NESTING = 3
    # What a cut value needs to say its true size.
    SUFFIX_CHARS = 40
    # Called unbound, since a proxy may lack them, and a subclass or the program may change them.
    CORE = {
      Kernel => %i[class method instance_variables instance_variable_get], Module => %i[name ancestors],
      String => %i[inspect size []], Array => %i[first size], Hash => %i[each_pair size], Struct => %i[to_h],
      Exception => %i[to_s]
    }.to_h { |type, names| [type, names.to_h { |name| [name, type.instance_method(name)] }] }.compare_by_identity.freeze
    KERNEL = CORE[Kernel]
    # How to show a class and its subclasses. Any other is shown by its instance variables.
    TYPES = {
      'String' => :string, 'Array' => :array, 'Hash' => :table, 'Set' => :set, 'Range' => :range, 'Module' => :constant,
      'Exception' => :exception,
      # Its inspect would run the query.
      'ActiveRecord::Relation' => :opaque, 'ActiveRecord::Associations::CollectionProxy' => :opaque,
      **%w[Integer Float Rational Complex BigDecimal Symbol NilClass TrueClass FalseClass Regexp MatchData Time Date
           Encoding IO Proc].to_h { |name| [name, :native] }
    }.freeze

    class << self
      def class_of(value) = KERNEL[:class].bind_call(value)
      def name_of(type) = CORE[Module][:name].bind_call(type) || '(anonymous)'

      def utf8(text)
        return text if text.ascii_only?

        text = text.dup.force_encoding(Encoding::UTF_8) if [Encoding::BINARY, Encoding::US_ASCII].include?(text.encoding)
        text.encode(Encoding::UTF_8, invalid: :replace, undef: :replace).scrub
      end

      # Without colours, and without the code excerpt that Ruby 3.1 appends.
      def message(exception)
        utf8(exception.message.to_s).gsub(/\e\[[\d;]*m/, '').sub(/\n\n.*\n *\^+$/, '').strip
      rescue StandardError
        ''
      end

      def fields(value)
        KERNEL[:instance_variables].bind_call(value).map { |name| [name, KERNEL[:instance_variable_get].bind_call(value, name)] }
      end

      # The members of a Struct or Data, or else the instance variables.
      def parts(value)
        return CORE[Struct][:to_h].bind_call(value).to_a if Struct === value

        data?(value) ? ::Data.instance_method(:to_h).bind_call(value).to_a : fields(value)
      end

      def data?(value) = RUBY_VERSION >= '3.2' && ::Data === value
    end

    # Without `inspects`, none of the program's own methods is run.
    def initialize(chars, inspects:)
      @width = chars - SUFFIX_CHARS
      @inspects = inspects
      @forms = ObjectSpace::WeakMap.new
    end

    def of(value, room = @width, level = 0)
      type = Preview.class_of(value)
      __send__(@forms[type] ||= form_of(type), value, room, level)
    rescue StandardError, ScriptError, SystemStackError => e
      "#<#{name(value)} (inspect raised #{e.class})>"
    end

    private

    def name(value) = Preview.name_of(Preview.class_of(value))

    def form_of(type)
      form = CORE[Module][:ancestors].bind_call(type).filter_map { |each| TYPES[Preview.name_of(each)] }.first
      return :object if form == :native && type.instance_method(:inspect).source_location

      form || :object
    end

    def native(value, room, _level) = clip(value.inspect, room)
    def opaque(value, _room, _level) = "#<#{name(value)}>"
    def constant(value, _room, _level) = Preview.name_of(value)
    def exception(value, room, _level) = "#<#{name(value)}: #{clip(CORE[Exception][:to_s].bind_call(value), room)}>"

    def range(value, room, level)
      [value.begin, value.end].map { |each| nil.equal?(each) ? '' : of(each, room / 2, level) }.join(value.exclude_end? ? '...' : '..')
    end

    def string(value, room, _level)
      size = CORE[String][:size].bind_call(value)
      text = Preview.utf8(CORE[String][:inspect].bind_call(size > room ? CORE[String][:[]].bind_call(value, 0, room) : value))
      # Equal characters in another encoding are other bytes, and not equal.
      text += " (#{value.encoding})" unless value.encoding == Encoding::UTF_8 || value.ascii_only?
      size > room ? "#{text}… (#{size} chars)" : text
    end

    def array(value, room, level)
      items = CORE[Array][:first].bind_call(value, @width)
      "[#{listing(items, CORE[Array][:size].bind_call(value), room, level) { |item, left| of(item, left, level + 1) }}]"
    end

    def table(value, room, level)
      size = CORE[Hash][:size].bind_call(value)
      "{#{listing(pairs(value), size, room, level) { |(key, item), left| pair(key, item, left, level + 1) }}}"
    end

    def set(value, room, level)
      # Before Ruby 4, Set is written in Ruby around a Hash.
      members = KERNEL[:instance_variable_get].bind_call(value, :@hash)
      items = members ? pairs(members).map(&:first) : value.first(@width)
      "#<Set: {#{listing(items, (members || value).size, room, level) { |item, left| of(item, left, level + 1) }}}>"
    end

    def object(value, room, level)
      return clip(value.inspect.to_s, room) if @inspects && own_inspect?(value)

      members = Preview.parts(value)
      shown = listing(members, members.size, room, level) { |(name, item), left| "#{name}=#{of(item, left, level + 1)}" }
      "#<#{name(value)}#{' ' unless members.empty?}#{shown}>"
    end

    def pairs(table)
      found = []
      CORE[Hash][:each_pair].bind_call(table) { |key, item| break if (found << [key, item]).size > @width / 6 }
      found
    end

    def pair(key, item, room, level)
      label = Symbol === key && key.match?(/\A\w+\z/) ? "#{key}: " : "#{of(key, room / 2, level)} => "
      label + of(item, [room - label.size, 20].max, level)
    end

    def listing(items, size, room, level)
      shown = []
      items.each do |item|
        break if room <= 0 || level >= NESTING

        shown << yield(item, room.clamp(20, level.zero? && size > 1 ? @width / 2 : @width))
        room -= shown.last.size + 2
      end
      shown << "… (#{size} in all)" if shown.size < size
      shown.join(', ')
    end

    def own_inspect?(value)
      Kernel === value && !(Struct === value) && !Preview.data?(value) && KERNEL[:method].bind_call(value, :inspect).owner != Kernel
    end

    def clip(text, room)
      room = [room, 60].max
      line = Preview.utf8(text[0, room]).gsub(/\s*\n\s*/, ' ')
      text.size > room ? "#{line}… (#{text.size} chars)" : line
    end
  end
end
