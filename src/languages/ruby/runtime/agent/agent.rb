# frozen_string_literal: true

module BreakwaterAgent
  # What Breakwater adds to one process's rdbg session. rdbg suspends and resumes threads and captures their frames;
  # the agent decides where to stop, and answers the driver's requests.
  class Agent
    PREFIX = 'breakwater/'
    EXIT_WAIT_SECONDS = 5

    class << self
      attr_accessor :current

      def finish(error)
        ThreadState.current.busy { current&.finish(error) }
      end
    end

    # Registered before the program's own handlers, so it runs after them.
    at_exit { finish($!) }

    attr_reader :sites, :probes, :failures

    def initialize(interface)
      @interface = interface
      @started = Queue.new
      @probes = Probes.new(self)
      @sites = Sites.new(self)
      @failures = Failures.new(self)
      @requests = Requests.new(self)
      @loads = TracePoint.new(:script_compiled) do |trace|
        trace.eval_script ? @sites.evaluated(trace.instruction_sequence) : loaded(trace.instruction_sequence)
      end
      @loads.enable
      @ractors = TracePoint.new(:call) { emit('tracingLost', { cause: 'code in a Ractor is not debugged' }) }
      @ractors.enable(target: Ractor.method(:new))
      Agent.current = self
    end

    def answer(request)
      @interface.deliver({ type: 'response', request_seq: request['seq'], command: request['command'], success: true, body: outcome_of(request) })
    end

    def emit(name, body)
      @interface.deliver({ type: 'event', event: PREFIX + name, body: body })
    end

    def await_start
      ThreadState.current.busy { step(Thread.current, :in, reason: 'entry') if @started.pop == :entry }
    end

    def start(entry)
      @started << (entry ? :entry : :run)
    end

    # Suspends the calling thread until the driver resumes it.
    def stop(details, frames = Frames.capture)
      return unless Agent.current.equal?(self)

      client = DEBUGGER__::ThreadClient.current
      client.stop_details = details
      client.suspend(:breakwater, replay_frames: frames)
    end

    # Called by rdbg's session thread, which takes the stops of several threads one at a time.
    def session_event(type, thread_id)
      return unless type.start_with?('suspend')

      @stepper&.cancel
      @pausing = false
      @probes.flush
      # A stop without details is rdbg's own: the program called `binding.break`.
      details = DEBUGGER__::SESSION.client_by_id(thread_id).stop_details || { reason: 'pause' }
      emit('stopped', details.merge(thread: thread_id))
    end

    def step(thread, motion, frame = nil, **details)
      stepper = Stepper.new(self, thread, motion, frame, details)
      @stepper&.cancel
      @stepper = stepper
    end

    def resume
      @interface.resume
    end

    def pause
      @pausing = true
      Process.kill(:URG, Process.pid)
    end

    # The main thread got the signal, even if it was asleep or blocked.
    def signalled
      return unless @pausing && !DEBUGGER__::SESSION.in_subsession?

      ThreadState.current.busy? ? step(Thread.current, :in, reason: 'pause') : stop({ reason: 'pause' })
    end

    def finish(error)
      @stepper&.cancel
      @failures.uncaught(error) if error
      @probes.flush
      error ||= Code.main_syntax_error
      # Ruby 3.1 prints the details itself, and passes on only these two words.
      emit('compileFailed', { text: error.message.delete_prefix('compile error') }) if error.is_a?(SyntaxError)
      # Waiting for the answer makes sure that every event was read before the exit is seen.
      @may_exit = Latch.new
      emit('finished', {})
      @may_exit.wait(EXIT_WAIT_SECONDS)
    end

    def allow_exit
      @may_exit&.open
    end

    # Lets every stopped thread go, with nothing left to stop it.
    def leave
      disarm
      DEBUGGER__::SESSION.run_on { resume }
      release
    end

    def release
      disarm
      Agent.current = nil if Agent.current.equal?(self)
      @started.close
      allow_exit
    end

    private

    def outcome_of(request)
      arguments = request['arguments'].transform_keys { |name| snake_case(name) }
      { result: @requests.public_send(snake_case(request['command'].delete_prefix(PREFIX)), **arguments) }
    rescue RequestError => e
      { error: { kind: e.kind, message: e.message } }
    rescue StandardError, ScriptError => e
      { error: { kind: 'debugger', message: Values.error(e) } }
    end

    def snake_case(name)
      name.gsub(/[A-Z]/) { |letter| "_#{letter.downcase}" }.to_sym
    end

    def disarm
      @ractors.disable
      @loads.disable
      @stepper&.cancel
      @sites.clear
      @failures.clear
    end

    def loaded(iseq)
      file = Code.register(iseq)
      @sites.loaded(file, iseq)
      @failures.loaded(file, iseq)
    end
  end
end
