# frozen_string_literal: true

module BreakwaterAgent
  # The driver's requests, one method each. They arrive on rdbg's reader thread.
  class Requests
    MOTIONS = { 'next' => :next, 'step_in' => :in, 'step_out' => :out }.freeze
    READ_SECONDS = 10
    SAMPLE_FRAMES = 100

    def initialize(agent)
      @agent = agent
    end

    def lines(file:, sites:) = @agent.sites.replace_lines(file, sites)
    def functions(sites:) = @agent.sites.replace_functions(sites)
    def exceptions(mode:) = @agent.failures.mode = mode
    def start(entry:) = done { @agent.start(entry) }
    def pause = done { @agent.pause }
    def farewell = done { @agent.let_exit }
    def leave = done { @agent.leave }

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
        identify(client).merge(frames: Frames.of(client).first(SAMPLE_FRAMES).map { |frame| Frames.describe(frame) })
      end
    end

    def stack(thread:, start:, count:)
      frames = Frames.of(client(thread))
      { frames: (frames[start, count] || []).map { |frame| Frames.describe(frame) }, depth: frames.size }
    end

    def variables(thread:, frame:, scope:)
      return [] unless client(thread).held_frames

      in_frame(thread, frame) do |found|
        (scope == 'globals' ? Frames.globals : Frames.locals(found)).map { |name, value| Values.variable(name, value) }
      end
    end

    def arguments(thread:, frame:)
      in_frame(thread, frame) do |found|
        Frames.arguments(found).map { |name, value| "#{name}=#{Values.preview(value, 40)}" }.join(', ')
      end
    end

    def evaluate(thread:, frame:, expression:, seconds:, depth:, start:, count: nil)
      in_frame(thread, frame, seconds) { |found| Values.open(value_of(expression, found), depth, start, count) }
    end

    def test(thread:, frame:, expression:)
      in_frame(thread, frame) { |found| value_of(expression, found) ? true : false }
    end

    private

    def done
      yield
      nil
    end

    def client(id) = DEBUGGER__::SESSION.client_by_id(id)

    def identify(client)
      { id: client.id, name: client.thread.name || (client.thread == Thread.main ? 'main' : "thread #{client.id}") }
    end

    def step(client, motion)
      # The frames of a failure have ended, so there is nothing to step over or out of.
      return @agent.step(client.thread, :in, reason: 'step') if client.stop_details&.fetch(:unwound, false)

      frames = Frames.of(client).reject { |frame| Frames.native?(frame) }
      @agent.step(client.thread, motion, frames.first, reason: 'step')
    end

    def in_frame(thread, index, seconds = READ_SECONDS)
      stopped = client(thread)
      unless stopped.held_frames
        raise Refusal, 'This thread is waiting inside a call, where Ruby shows no variables. Set a breakpoint in its code.'
      end

      frame = Frames.of(stopped).fetch(index)
      Job.new { yield frame }.run_on(stopped, seconds)
    end

    def value_of(expression, frame)
      return frame.binding.eval(expression, '(expression)') if frame.binding
      raise Refusal, 'This frame has no variables: it is a method written in C. Choose another frame.' if Frames.native?(frame)

      TOPLEVEL_BINDING.dup.eval(expression, '(expression)')
    end
  end
end
