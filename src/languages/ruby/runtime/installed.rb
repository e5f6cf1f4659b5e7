# frozen_string_literal: true

# An attach loads this in a signal handler, where `require` is refused.
require 'rbconfig' unless defined?(RbConfig)

module BreakwaterAgent
  # Tells Ruby's own files and installed gems from a project's.
  module Installed
    LIBRARY_FOLDERS = [
      *RbConfig::CONFIG.values_at('rubylibprefix', 'rubyarchdir', 'vendordir', 'sitedir', 'bindir'),
      *([Gem.bindir, *Gem.default_path] if defined?(Gem))
    ].compact.reject(&:empty?).map { |folder| "#{folder}/" }.freeze
    # Installed gems, and the files through which Bundler starts them.
    DEPENDENCY = %r{/gems/[^/]+-(\d[^/]*|\h{12})/|/vendor/bundle/|/Gemfile\z|\.gemspec\z|/bin/(bundle|rails|rake|rspec)\z}

    def self.file?(path) = path.start_with?(*LIBRARY_FOLDERS) || path.match?(DEPENDENCY)
    def self.gem_version(path) = path[%r{.*/gems/[^/]+?-(\d[^/]*)/}, 1]
  end
end
