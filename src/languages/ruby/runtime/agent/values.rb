# frozen_string_literal: true

module BreakwaterAgent
  # Shows values in Ruby's notation, at a cost that does not grow with their size.
  module Values
    NESTING = 3
    # What a cut value needs to say its true size.
    SUFFIX_CHARS = 40
    # Called unbound, since a proxy or BasicObject may lack or change them.
    KERNEL = %i[class method instance_variables instance_variable_get].to_h { |name| [name, Kernel.instance_method(name)] }

    class << self
      # From the handshake.
      attr_accessor :limits

      def variable(name, value)
        { name: utf8(name.to_s), value: preview(value), type: name_of(class_of(value)) }
      end

      # A value with `depth` levels of children, or a page of its text.
      def open(value, depth, start, count)
        shown = variable('', value).except(:name)
        return shown.merge(text_page(value, start, count || limits['textPage'])) if String === value

        shown.merge(children(value, depth, start, count || limits['childPage'], [limits['nodes']]))
      end

      def preview(value, room = width, level = 0)
        case value
        when String then value.size > room ? "#{value[0, room].inspect}… (#{value.size} chars)" : utf8(value.inspect)
        when Array then listing('[', ']', value, room, level) { |item, left| preview(item, left, level + 1) }
        when Hash then listing('{', '}', value, room, level) { |(key, item), left| pair(key, item, left, level + 1) }
        else object(value, room, level)
        end
      rescue StandardError, ScriptError, SystemStackError => e
        "#<#{name_of(class_of(value))} (inspect raised #{e.class})>"
      end

      def error(exception)
        "#{name_of(class_of(exception))}: #{message(exception)}"
      end

      # Without the code excerpt that Ruby 3.1 appends.
      def message(exception)
        utf8(exception.message.to_s).sub(/\n\n.*\n *\^+$/, '').strip[0, limits['textPage']]
      rescue StandardError
        ''
      end

      def utf8(text)
        text = text.dup.force_encoding(Encoding::UTF_8) if [Encoding::BINARY, Encoding::US_ASCII].include?(text.encoding)
        text.encode(Encoding::UTF_8, invalid: :replace, undef: :replace).scrub
      end

      def class_of(value) = KERNEL[:class].bind_call(value)
      def name_of(type) = Module.instance_method(:name).bind_call(type) || '(anonymous)'

      def fields(value)
        KERNEL[:instance_variables].bind_call(value).map do |name|
          [name, KERNEL[:instance_variable_get].bind_call(value, name)]
        end
      end

      private

      def width = limits['valueChars'] - SUFFIX_CHARS

      def text_page(text, start, count)
        page = text[start, count] || ''
        { value: utf8(page.inspect), total: (text.size if page.size < text.size) }.compact
      end

      def children(value, depth, start, count, budget)
        return {} if depth.zero? || budget[0] <= 0

        total, page = members(value, start, count)
        return {} if total.zero?

        budget[0] -= page.size
        shown = page.map { |name, item| variable(name, item).merge(children(item, depth - 1, 0, limits['nestedChildren'], budget)) }
        { children: shown, total: (total if total > shown.size) }.compact
      end

      def members(value, start, count)
        if Hash === value
          [value.size, value.each_pair.lazy.drop(start).first(count).map { |key, item| [preview(key), item] }]
        elsif Array === value || set?(value)
          [value.size, value.lazy.drop(start).first(count).each.with_index(start).map { |item, index| [index, item] }]
        else
          parts(value).then { |all| [all.size, all[start, count] || []] }
        end
      end

      def parts(value)
        record?(value) ? value.to_h.to_a : fields(value)
      end

      def record?(value) = Struct === value || (RUBY_VERSION >= '3.2' && ::Data === value)
      def set?(value) = name_of(class_of(value)) == 'Set'

      def pair(key, item, room, level)
        label = Symbol === key && key.match?(/\A\w+\z/) ? "#{key}: " : "#{preview(key, room / 2, level)} => "
        label + preview(item, room - label.size, level)
      end

      def listing(opening, closing, items, room, level)
        shown = []
        items.each do |item|
          break if room <= 0 || level >= NESTING

          shown << yield(item, room.clamp(20, level.zero? && items.size > 1 ? width / 2 : width))
          room -= shown.last.size + 2
        end
        shown << "… (#{items.size} in all)" if shown.size < items.size
        "#{opening}#{shown.join(', ')}#{closing}"
      end

      def object(value, room, level)
        type = name_of(class_of(value))
        return listing('#<Set: {', '}>', value, room, level) { |item, left| preview(item, left, level + 1) } if set?(value)
        # Its inspect would run the query.
        return "#<#{type}>" if type.match?(/ActiveRecord_(\w*Relation|\w*CollectionProxy)\z/)
        return clip(utf8(value.inspect.to_s), [room, 60].max) if own_inspect?(value)

        members = parts(value)
        listing("#<#{type}#{' ' if members.any?}", '>', members, room, level) do |(name, item), left|
          "#{name}=#{preview(item, left, level + 1)}"
        end
      end

      def own_inspect?(value)
        Kernel === value && !record?(value) && KERNEL[:method].bind_call(value, :inspect).owner != Kernel
      end

      def clip(text, room)
        line = text[0, room].gsub(/\s*\n\s*/, ' ')
        text.size > room ? "#{line}… (#{text.size} chars)" : line
      end
    end
  end
end
