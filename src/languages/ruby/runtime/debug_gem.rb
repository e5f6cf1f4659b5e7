# frozen_string_literal: true

require 'rbconfig'

module BreakwaterAgent
  # Loads rdbg's session without activating any gem, so that a Gemfile need not list it and cannot clash with it.
  module DebugGem
    # These serve rdbg's console, which is never shown.
    UNUSED = %w[debug pp irb/color irb/color_printer].freeze

    class << self
      def load
        library, extension = newest
        return false unless library

        # rdbg declines to load into `bundle exec`, which it knows by the first argument.
        ARGV.unshift('')
        with_requires(extension) { require File.join(library, 'debug/session.rb') }
        ARGV.shift
        defined?(::DEBUGGER__::Session)
      end

      private

      def newest
        found = homes.flat_map do |home|
          Dir.glob('gems/debug-[1-9]*/lib/debug/session.rb', base: home).filter_map do |session|
            name = session.split('/')[1]
            built = ["gems/#{name}/lib", "extensions/*/#{RbConfig::CONFIG['ruby_version']}*/#{name}"]
            extension = Dir.glob(built.map { |folder| "#{folder}/debug/debug.{so,bundle}" }, base: home).first
            [name.scan(/\d+/).map(&:to_i), File.join(home, 'gems', name, 'lib'), File.join(home, extension)] if extension
          end
        end
        found.max_by(&:first)&.drop(1)
      end

      # Bundler may have narrowed Gem.path by now, so Ruby's own folders are named too.
      def homes
        bundled = File.join(RbConfig::CONFIG['rubylibprefix'], 'gems', RbConfig::CONFIG['ruby_version'])
        [bundled, *(Gem.path + Gem.default_path if defined?(Gem))].uniq
      end

      def with_requires(extension)
        Object.define_method(:require) do |feature|
          super(feature == 'debug/debug.so' ? extension : feature) unless UNUSED.include?(feature)
        end
        yield
      ensure
        Object.remove_method(:require)
      end
    end
  end
end
