# frozen_string_literal: true

module BreakwaterAgent
  # The json gem is not used: loading it would fix its version before the program's Gemfile can.
  module Json
    TOKEN = /"(?:[^"\\]+|\\.)*+"|[\[\]{}]|[^\s,:\[\]{}"]+/
    ESCAPES = { 'b' => "\b", 'f' => "\f", 'n' => "\n", 'r' => "\r", 't' => "\t" }.freeze
    WORDS = { 'true' => true, 'false' => false, 'null' => nil }.freeze

    class << self
      def generate(value)
        case value
        when Hash then "{#{value.map { |key, item| "#{generate(key)}:#{generate(item)}" }.join(',')}}"
        when Array then "[#{value.map { |item| generate(item) }.join(',')}]"
        when String, Symbol then %("#{Preview.utf8(value.to_s).gsub(/["\\\x00-\x1f]/) { |c| format('\u%04x', c.ord) }}")
        when nil then 'null'
        else value.to_s
        end
      end

      def parse(text)
        read(text.force_encoding(Encoding::UTF_8).scan(TOKEN))
      end

      private

      def read(tokens)
        case token = tokens.shift
        when '{' then read_until('}', tokens).each_slice(2).to_h
        when '[' then read_until(']', tokens)
        when /\A"/ then unescape(token[1...-1])
        else WORDS.fetch(token) { Integer(token, exception: false) || Float(token) }
        end
      end

      def read_until(last, tokens)
        items = []
        items << read(tokens) until tokens.first == last
        tokens.shift
        items
      end

      def unescape(text)
        text.gsub(/\\(?:u(\h{4})|(.))/) { $1 ? [$1.hex].pack('U') : ESCAPES.fetch($2, $2) }
      end
    end
  end
end
