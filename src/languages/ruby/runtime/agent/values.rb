# frozen_string_literal: true

module BreakwaterAgent
  # Values as the agent protocol gives them: a preview, and pages of children or text.
  module Values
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

      def preview(value, *room) = (@preview ||= Preview.new(limits['valueChars'], inspects: true)).of(value, *room)

      def error(exception)
        "#{name_of(class_of(exception))}: #{message(exception)}"
      end

      def message(exception) = Preview.message(exception)[0, limits['textPage']]
      def utf8(text) = Preview.utf8(text)
      def class_of(value) = Preview.class_of(value)
      def name_of(type) = Preview.name_of(type)
      def fields(value) = Preview.fields(value)

      private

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
          Preview.parts(value).then { |all| [all.size, all[start, count] || []] }
        end
      end

      def set?(value) = name_of(class_of(value)) == 'Set'
    end
  end
end
