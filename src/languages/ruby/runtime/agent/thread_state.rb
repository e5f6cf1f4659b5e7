# frozen_string_literal: true

module BreakwaterAgent
  # What the agent remembers about one thread.
  class ThreadState
    def self.current = of(Thread.current)

    def self.of(thread)
      thread.thread_variable_get(:breakwater) || thread.thread_variable_set(:breakwater, new)
    end

    # The traced calls in progress.
    attr_reader :calls
    # The latest exception raised.
    attr_accessor :raised

    def initialize
      @calls = []
    end

    # While the thread works for the debugger, nothing stops it.
    def busy
      before = @busy
      @busy = true
      yield
    ensure
      @busy = before
    end

    # Inside the caller's own expression, breakpoints count and take their notes, though nothing stops.
    def evaluating(&expression)
      @evaluating = true
      inside_hook? ? TracePoint.allow_reentry(&expression) : yield
    ensure
      @evaluating = false
    end

    def busy? = @busy
    def evaluating? = @evaluating
    def counts_passes? = !@busy || @evaluating
    def shielded? = @shielded && !@evaluating

    # Ruby runs a step's hook before a breakpoint's. This keeps the second from counting the same pass again.
    def shield_this_line
      @shielded = true
      TracePoint.new(:line) do |trace|
        next if @evaluating

        @shielded = false
        trace.disable
      end.enable(target_thread: Thread.current)
    end

    # The exception that ends the call at this return event, if any: Ruby reports that as a return of nil.
    def unwinding(trace, raised_before, iseq)
      return if raised.equal?(raised_before) || !nil.equal?(trace.return_value)
      return raised if iseq && !Code.lines(iseq, trace.event).include?(trace.lineno)

      raised if raised.backtrace_locations&.any? { |place| place.lineno == trace.lineno && place.path == trace.path }
    end

    private

    # Ruby runs no hook inside another unless it is told to, and refuses to be told anywhere else.
    def inside_hook?
      TracePoint.allow_reentry { true }
    rescue RuntimeError
      false
    end
  end
end
