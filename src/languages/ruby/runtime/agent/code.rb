# frozen_string_literal: true

module BreakwaterAgent
  # Facts about files and compiled code.
  module Code
    RDBG_FOLDER = File.dirname(DEBUGGER__::Session.instance_method(:active?).source_location.first)
    DEBUGGER_FOLDERS = [File.dirname(__FILE__, 2), RDBG_FOLDER].map { |folder| "#{folder}/" }.freeze

    @files = {}
    @user = {}

    class << self
      # Ruby 3.4 does not tell exit handlers that the main script failed to compile.
      def main_syntax_error
        RubyVM::InstructionSequence.compile_file($0) if !@main_compiled && File.file?($0)
        nil
      rescue SyntaxError => e
        e
      end

      def register(iseq)
        @main_compiled ||= iseq.label == '<main>'
        @files[iseq.path] = source(iseq)
      end

      # Without a locale, Ruby's paths have another encoding than the driver's, and would not compare equal.
      def source(iseq)
        Values.utf8(iseq.absolute_path || iseq.path)
      end

      # Ruby names a script as it was typed.
      def file(path)
        @files[path] ||= Values.utf8(File.file?(path) ? File.realpath(path) : path)
      end

      def debugger?(path)
        path.start_with?(*DEBUGGER_FOLDERS)
      end

      def user?(path)
        @user.fetch(path) do
          name = file(path)
          ours = File.absolute_path?(name) && !Installed.file?(name)
          @user[path] = %w[-e -].include?(path) || (ours && !debugger?(path))
        end
      end

      def tree(iseq, found = [])
        found << iseq
        iseq.each_child { |child| tree(child, found) }
        found
      end

      # The outermost pieces of the loaded code that the block picks.
      def loaded
        all = []
        ObjectSpace.each_iseq { |iseq| all << iseq if iseq.absolute_path && yield(iseq) }
        inner = {}.compare_by_identity
        all.each { |iseq| iseq.each_child { |child| inner[child] = true } }
        all.reject { |iseq| inner.key?(iseq) }
      end

      def lines(iseq, event)
        iseq.trace_points.filter_map { |line, kind| line if kind == event }
      end

      def method?(iseq)
        lines(iseq, :call).any?
      end

      def methods_named(name, root) = Runners.methods_named(name, root)
    end
  end
end
