# frozen_string_literal: true

module BreakwaterAgent
  # The end of what the recorded test prints. Ruby's `puts` and loggers go through `write`.
  module Prints
    KEPT_BYTES = 4000

    # `warn` writes to the original stderr directly.
    module Warnings
      def warn(message, category: nil)
        Prints.add([message]) if $stderr.equal?(STDERR) && (category.nil? || Warning[category])
        super
      end
    end

    class << self
      def start
        [STDOUT, STDERR].each { |io| io.singleton_class.prepend(self) }
        Warning.prepend(Warnings) unless Warning.instance_method(:warn).source_location
        @text = ''.b
      end

      def stop = @text = nil
      def text = @text&.dup&.force_encoding('UTF-8')&.scrub

      def add(parts)
        kept = @text or return
        all = parts.grep(String).reduce(kept) { |sum, part| sum + part.b }
        @text = all.byteslice(-KEPT_BYTES..) || all
      end
    end

    def write(*parts)
      Prints.add(parts)
      super
    end
  end
end
