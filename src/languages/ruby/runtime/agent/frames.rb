# frozen_string_literal: true

module BreakwaterAgent
  # Reads the frames that rdbg captures.
  module Frames
    FRAMEWORK_FIELDS = /\A@(__|_(?!_)\w*\z|NAME\z|failures\z|assertions\z|internal_data\z|method_name\z)/
    BUILT_IN_GLOBALS = /\A\$(\W|\d|_\z|std|[A-Z_]+\z)/
    # A line of a backtrace that was set as text, in the shape of a backtrace's location.
    Place = Struct.new(:path, :lineno, :label) do
      def absolute_path = path
      def base_label = label.sub(/\A.* in /, '')
    end

    class << self
      def capture
        DEBUGGER__.capture_frames(Code::DEBUGGER_FOLDERS.first)
      end

      # For a thread that is not suspended, or an exception whose frames were not kept: places without variables.
      def from_locations(locations)
        (locations || []).map { |location| DEBUGGER__::FrameInfo.new(location) }
      end

      # RSpec gives an unmet expectation the backtrace of the line that set it.
      def blamed_by(error)
        path, line, label = error.backtrace&.first&.match(/\A(.+):(\d+):in [`'](.*)'\z/)&.captures
        from_locations([Place.new(path, line.to_i, label)]) if path && Code.user?(path)
      end

      def of(client)
        frames = client.held_frames || from_locations(client.thread.backtrace_locations)
        frames.reject { |frame| Code.debugger?(frame.location.path || '') }
      end

      def user?(frame)
        !native?(frame) && Code.user?(frame.location.path || '')
      end

      def describe(frame)
        return { function: name(frame), library: true } if native?(frame)

        location = frame.location
        { function: name(frame), file: Code.file(location.path || ''), line: location.lineno, library: !user?(frame) }
      end

      def locals(frame)
        scope = frame.binding or return []
        scope.local_variables.filter_map { |name| [name, scope.local_variable_get(name)] unless name.match?(/\A_\d\z/) } +
          lets(frame.self) + fields(frame.self)
      end

      def arguments(frame)
        return [] unless frame.binding && frame.iseq

        frame.iseq.to_a.then { |code| code[10].first(code[4][:arg_size]) }.grep(/\A[[:alpha:]_]/).map do |name|
          [name, frame.binding.local_variable_get(name)]
        end
      end

      # The program's own global variables and top-level constants, or those of `names` that the frame can see.
      def globals(frame, names)
        return named(frame, names) if names

        constants = Object.constants.select do |name|
          path, = Object.const_source_location(name)
          path && Code.user?(path) && !Object.autoload?(name)
        end
        global_variables.grep_v(BUILT_IN_GLOBALS).sort.map { |name| [name, TOPLEVEL_BINDING.eval(name.to_s)] } +
          constants.sort.map { |name| [name, Object.const_get(name)] }.reject { |_, value| Module === value }
      end

      # A method written in C carries the place of its caller.
      def native?(frame)
        frame.frame_depth && (frame.iseq.nil? || frame.iseq.path.start_with?('<internal:'))
      end

      private

      # Reading a constant that waits to be autoloaded would load it.
      def named(frame, names)
        scope = frame.binding or return []
        owners = [*scope.eval('::Module.nesting'), Object]
        names.filter_map do |name|
          if name.start_with?('$')
            [name, scope.eval(name)] if !name.match?(BUILT_IN_GLOBALS) && global_variables.include?(name.to_sym)
          elsif name.match?(/\A[A-Z]\w*\z/) && (owner = owners.find { |each| each.const_defined?(name, false) })
            [name, owner.const_get(name, false)] if !owner.autoload?(name) && Code.user?(owner.const_source_location(name).first || '')
          end
        end.reject { |_, value| Module === value }
      end

      def name(frame)
        location = frame.location
        "#{location.label[/\A(block|rescue|ensure)\b.*? in /]}#{owner(frame)}#{location.base_label}"
      end

      def owner(frame)
        holder = frame.class
        return if holder.nil? || holder == Object || frame.location.base_label.start_with?('<')
        return "#{Values.name_of(holder)}#" unless holder.singleton_class?

        "#{Values.name_of(frame.self)}." if Module === frame.self
      end

      def fields(object)
        all = Values.fields(object)
        test = Values.class_of(object).ancestors.any? { |ancestor| Values.name_of(ancestor).match?(/\A(RSpec|Minitest|Test)::/) }
        test ? all.reject { |name, _| name.match?(FRAMEWORK_FIELDS) } : all
      end

      # The `let` values that an RSpec example has used so far.
      def lets(object)
        memoized = Values.fields(object).to_h[:@__memoized]
        memoized&.instance_variable_get(:@memoized).to_a
      end
    end
  end
end
