# frozen_string_literal: true

module BreakwaterAgent
  # Turns TracePoint's events in the project's files into calls and steps. Other code runs at its own speed.
  class Tracer
    EVENTS = %i[line call return b_call b_return].freeze
    TOP_LEVEL = /\A<(top \(required\)|main)>\z/

    # `checked` is called at each assertion's end, with whether it passed.
    def initialize(journal, &checked)
      @journal = journal
      @checked = checked
      @mode = :off
      @stacks = {}.compare_by_identity
      @hooks = []
    end

    attr_reader :mode

    # To :off, :branches or :steps. The calls that are under way are forgotten.
    def switch(mode)
      @mode = mode
      @stacks = {}.compare_by_identity
    end

    # In a forked child, whose file must name again the calls that it goes on with.
    def restart(journal)
      @journal = journal
      switch(@mode)
    end

    # The block gives the file's `Source`, which is read only once it runs under the recorder.
    def watch(iseq, &read)
      source = nil
      @hooks << TracePoint.new(*EVENTS) { |trace| guarded { __send__(trace.event, trace, source ||= read.call) } unless @mode == :off }
      @hooks.last.enable(target: iseq)
    rescue ArgumentError
      nil # The file has no code.
    end

    def raised(error)
      frame = @stacks[Fiber.current]&.last or return
      guarded { reach(frame, error) }
    end

    # Ruby 3.3 and later tell this.
    def rescued
      @stacks[Fiber.current]&.last&.error = nil
    end

    # A script's top level has no event for its end.
    def finish(trace, error)
      frame = @stacks[Fiber.current]&.first
      guarded { frame.finish(trace, error) } if frame&.scope&.kind == :main
      @stacks.delete(Fiber.current)
    end

    private

    # A signal's exception or a timeout's is the program's, and passes.
    def guarded
      yield
    rescue SystemStackError
      @journal.file.note('Steps are missing where the stack was nearly full.')
    rescue NameError, TypeError, ArgumentError, EncodingError, ScriptError, SystemCallError => e
      @journal.file.note("Steps are missing, since the recorder failed: #{e.class}: #{e.message[/.*/]} (#{e.backtrace.first})")
    end

    def stack = @stacks[Fiber.current] ||= []

    def line(trace, source)
      frame = frame_at(trace, source) or return
      block = frame.blocks.last
      return if frame.blocks.any? && (block.nil? || block.one_line?)

      statement = (block || frame.scope).statements[trace.lineno] or return
      previous = frame.statement
      # Ruby also reports some later lines of a statement.
      return if statement.equal?(previous) && !statement.repeats

      frame.step(statement, trace)
      @checked.call(!frame.error) if previous&.check
      frame.statement = statement
      frame.error = nil unless statement.ensuring
    end

    def frame_at(trace, source)
      frames = stack
      frame = frames.last
      return frame if frame && frame.scope.source.equal?(source)

      # A file's top level has no event for its start or its end.
      leave_imports(frames) { |top| top.scope.source.equal?(source) || loading?(top) }
      return frames.last if frames.last&.scope&.source.equal?(source)

      push(source.top, trace) if source.top.statements.key?(trace.lineno) && !trace.method_id
    end

    def leave_imports(frames)
      frames.pop.finish(nil, nil) while frames.last&.scope&.kind == :import && !yield(frames.last)
    end

    def loading?(frame)
      caller_locations.any? { |place| place.label&.match?(TOP_LEVEL) && Preview.utf8(place.absolute_path.to_s) == frame.scope.source.file }
    end

    def call(trace, source)
      scope = source.method_at(trace.lineno)
      # A method made by `define_method` also comes as a block.
      return unless scope&.name&.end_with?(trace.method_id.name)

      leave_imports(stack) { |top| loading?(top) }
      push(scope, trace)
    end

    def return(trace, _source)
      frames = stack
      leave_imports(frames) { |top| loading?(top) }
      frame = frames.last
      pop(trace) if frame&.scope&.kind == :method && frame.blocks.empty? && frame.scope.name.end_with?(trace.method_id.name)
    end

    def b_call(trace, source)
      block = source.block_at(trace)
      leave_imports(stack) { |top| loading?(top) }
      frame = stack.last
      # Inside a block of one line, the frame still stands at the statement around it.
      inner = frame&.blocks&.last
      own = frame && (block.nil? || block.owner.equal?(frame.statement) || (inner&.one_line? && inner.line == block.line))
      frame = writer_of(block) unless own
      return block && push(block, trace) unless frame

      # The call is on the stack once more while a method that it called yields to its block.
      stack << frame unless own
      frame.yielded << !own
      frame.blocks << block
      frame.error = nil
      frame.enter_block(block, trace) unless block.nil? || block.one_line?
    end

    def writer_of(block)
      stack.reverse_each.find { |frame| block.owner.equal?(frame.statement) } if block&.owner && !block.one_line?
    end

    def b_return(trace, _source)
      leave_imports(stack) { |top| loading?(top) }
      frame = stack.last or return
      return (pop(trace) if frame.scope.kind == :block) if frame.blocks.empty?

      block = frame.blocks.pop
      yielded = frame.yielded.pop
      return if block.nil? || block.one_line?

      frame.leave_block(block, trace)
      @checked.call(!frame.error) if frame.statement&.check
      frame.statement = block.owner
      return unless yielded

      stack.pop
      frame.error = nil unless trace.lineno != block.last && nil.equal?(trace.return_value)
      reach(stack.last, frame.error) if frame.error
    end

    def push(scope, trace)
      parent = stack.last
      parent&.error = nil unless parent&.statement&.ensuring
      stack.push(new_frame(scope, parent, trace)).last
    end

    def new_frame(scope, parent, trace)
      return BranchFrame.new(scope, parent, @journal) if @mode == :branches
      return Frame.new(scope, parent) if parent && !(StepFrame === parent)
      return StepFrame.new(scope, parent, @journal, trace) unless @journal.skips_call?(scope, parent)

      parent&.skip_call(scope)
      Frame.new(scope, parent)
    end

    def pop(trace)
      frames = stack
      frame = frames.pop
      frame.error = nil unless unwinding?(frame, trace)
      frame.finish(trace, frame.error)
      @checked.call(!frame.error) if frame.statement&.check
      return @stacks.delete(Fiber.current) if frames.empty?

      reach(frames.last, frame.error) if frame.error
    end

    # Ruby reports a call that an exception ends as one that returns nil, from the line at which it stood.
    def unwinding?(frame, trace)
      frame.error && nil.equal?(trace.return_value) && (frame.scope.one_line? || trace.lineno != frame.scope.last || frame.statement&.last == trace.lineno)
    end

    def reach(frame, error)
      frame.raised(error) unless error.equal?(frame.error)
      frame.error = error
    end
  end
end
