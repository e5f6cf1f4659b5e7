# frozen_string_literal: true

module BreakwaterAgent
  # The requests of src/languages/agent/protocol.ts, one method each. They arrive on rdbg's reader thread.
  class Requests
    MOTIONS = { 'next' => :next, 'step_in' => :in, 'step_out' => :out }.freeze
    CAPABILITIES = %w[loads sample recordsWithoutStop traceResults].freeze
    READ_MS = 10_000
    SAMPLE_FRAMES = 100

    def initialize(agent)
      @agent = agent
    end

    # The pid means nothing to a worker on another machine.
    def handshake(limits:, local: true)
      Values.limits = limits
      HookCheck.miss&.then { |miss| @agent.emit('hookMissed', miss) }
      { capabilities: CAPABILITIES, pid: (Process.pid if local) }.compact
    end

    def set_line_sites(file:, sites:) = @agent.sites.replace_lines(file, sites)
    def set_function_sites(sites:) = @agent.sites.replace_functions(sites)
    def set_exceptions(mode:) = done { @agent.failures.mode = mode }
    def start(stop_on_entry:) = done { @agent.start(stop_on_entry) }
    def pause(**) = done { @agent.pause }
    def allow_exit = done { @agent.allow_exit }

    # A process that is to end stays where it is until the reaper's signal.
    def detach(terminate:) = done { @agent.leave unless terminate }

    def resume(motion:, thread:)
      step(client(thread), MOTIONS.fetch(motion)) unless motion == 'continue'
      done { @agent.resume }
    end

    def threads
      DEBUGGER__::SESSION.program_clients.map { |client| identify(client) }
    end

    def sample
      @agent.probes.flush
      DEBUGGER__::SESSION.program_clients.map do |client|
        identify(client).merge(frames: page(Frames.of(client), 0, SAMPLE_FRAMES))
      end
    end

    def stack(thread:, start:, count:)
      frames = Frames.of(client(thread))
      { frames: page(frames, start, count), depth: frames.size }
    end

    def variables(thread:, frame:, scope:, names: nil)
      return [] unless client(thread).held_frames

      in_frame(thread, frame) do |found|
        (scope == 'globals' ? Frames.globals(found, names) : Frames.locals(found)).map { |name, value| Values.variable(name, value) }
      end
    end

    def arguments(thread:, frame:)
      in_frame(thread, frame) do |found|
        Frames.arguments(found).map { |name, value| "#{name}=#{Values.preview(value, 40)}" }.join(', ')
      end
    end

    def evaluate(thread:, frame:, expression:, timeout_ms:, depth:, start:, count: nil)
      in_frame(thread, frame, timeout_ms) do |found|
        Values.open(ThreadState.current.evaluating { value_of(expression, found) }, depth, start, count)
      end
    ensure
      @agent.probes.report_skipped_stops
    end

    def is_true(thread:, frame:, expression:, timeout_ms:)
      in_frame(thread, frame, timeout_ms) { |found| value_of(expression, found) ? true : false }
    end

    private

    def done
      yield
      nil
    end

    def client(id) = DEBUGGER__::SESSION.client_by_id(id)

    def page(frames, start, count)
      (frames[start, count] || []).each.with_index(start).map { |frame, id| Frames.describe(frame).merge(id: id) }
    end

    def identify(client)
      { id: client.id, name: client.thread.name || (client.thread == Thread.main ? 'main' : "thread #{client.id}") }
    end

    def step(client, motion)
      # The frames of a failure have ended, so there is nothing to step over or out of.
      return @agent.step(client.thread, :in, reason: 'step') if client.stop_details&.fetch(:unwound, false)

      frames = Frames.of(client).reject { |frame| Frames.native?(frame) }
      @agent.step(client.thread, motion, frames.first, reason: 'step')
    end

    def in_frame(thread, index, timeout_ms = READ_MS)
      stopped = client(thread)
      unless stopped.held_frames
        raise RequestError.new('state', 'This thread is waiting inside a call, where Ruby shows no variables. Set a breakpoint in its code.')
      end

      frame = @agent.failures.cause_frame(index) || Frames.of(stopped).fetch(index)
      Job.new { yield frame }.run_on(stopped, timeout_ms / 1000.0)
    end

    def value_of(expression, frame)
      return frame.binding.eval(expression, '(expression)') if frame.binding
      raise RequestError.new('state', 'This frame has no variables: it is a method written in C. Choose another frame.') if Frames.native?(frame)

      TOPLEVEL_BINDING.dup.eval(expression, '(expression)')
    end
  end
end
