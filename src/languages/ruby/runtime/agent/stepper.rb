# frozen_string_literal: true

module BreakwaterAgent
  # One step of one thread. rdbg's own steps stop at every `end` and inside gems, and run away over a breakpoint
  # whose condition fails.
  #
  # Motions: :line (the next line anywhere), :in (the next line of the program's own), :next and :out.
  class Stepper
    ENTERING = %i[call b_call c_call class].freeze
    LEAVING = %i[return b_return c_return end].freeze

    def initialize(agent, thread, motion, frame, details)
      @agent = agent
      @motion = motion
      @details = details
      @entered = []
      begin_at(frame) if frame
      events = %i[line in].include?(motion) ? [:line] : [:line, *ENTERING, *LEAVING]
      @hook = TracePoint.new(*events) { |trace| advance(trace) unless Code.debugger?(trace.path || '') }
      @hook.enable(target_thread: thread)
    end

    def cancel
      @hook.disable
    end

    private

    def begin_at(frame)
      @path = frame.location.path
      @iseq = frame.iseq
      @line = frame.location.lineno
      @range = frame.iseq ? frame.iseq.first_lineno..frame.iseq.last_line : @line..@line
      @in_library = !Frames.user?(frame)
    end

    def advance(trace)
      state = ThreadState.current
      return if state.busy?

      @raised ||= [state.raised]
      # Another fiber has a stack of its own.
      return unless @motion == :in || Fiber.current.equal?(@fiber ||= Fiber.current)

      case trace.event
      when :line then arrive(trace, state) if arrived?(trace)
      when *ENTERING then @entered << [trace.event, within?(trace)]
      else leave(trace, state) unless @entered.pop
      end
    end

    def within?(trace)
      trace.path == @path && @range.cover?(trace.lineno)
    end

    def arrived?(trace)
      return true if @motion == :line
      return false if @motion == :out

      wanted = Code.user?(trace.path) || (@in_library && !trace.path.start_with?('<internal:'))
      return wanted if @motion == :in
      return own_block?(trace) if @entered.any?

      # Back in a gem that called the program: its next callback is the next line.
      @motion = :in unless wanted
      wanted
    end

    # The lines of a block written in this method count as the method's own, unless it is all on the starting line.
    def own_block?(trace)
      @entered.last == [:b_call, true] && within?(trace) && !@entered.include?([:call, true]) &&
        (trace.lineno != @line || (@left && @range.size > 1))
    end

    def arrive(trace, state)
      cancel
      hit = @agent.sites.pass_line(trace)
      state.shield_this_line
      @agent.stop(hit ? @details.merge(hit) { |_, own, other| own.is_a?(Array) ? own + other : other } : @details)
    end

    def leave(trace, state)
      return unless trace.event != :c_return && trace.path == @path

      @left = true
      return unless @motion == :out
      # An exception is leaving the call, so the next line is wherever it is rescued.
      return @motion = :in if state.unwinding(trace, @raised.first, @iseq)

      # Ruby has no event in the caller until its next line, so the stop is here, without the finished frame.
      callers = Frames.capture.drop(1)
      callers = callers.drop_while { |frame| @in_library ? Frames.native?(frame) : !Frames.user?(frame) }
      return @motion = :in if callers.empty?

      cancel
      @agent.stop(@details.merge(returned: state.busy { Values.preview(trace.return_value) }), callers)
    end
  end
end
