# frozen_string_literal: true

module BreakwaterAgent
  # Every change to rdbg's own classes. Without an agent, they behave as before.
  module ThreadClientHooks
    attr_accessor :stop_details
    # Held back only because another thread has stopped.
    attr_reader :parked

    def held_frames
      @target_frames if @held
    end

    def adopt(parked:)
      @held = true
      @parked = parked
    end

    def suspend(*, **)
      return super unless Agent.current

      begin
        @target_frames = nil
        @held = true
        ThreadState.current.busy { super }
      ensure
        @held = false
        # The frames would keep the program's objects alive.
        @stop_details = @target_frames = nil
      end
    end

    def <<(command)
      @held = @parked = false if command == :continue
      super
    end

    def on_pause
      return super unless Agent.current
      return if ThreadState.current.busy?

      @parked = true
      # The stop may have ended since this thread was told of it.
      return @parked = false if !DEBUGGER__::SESSION.holding_threads? && @parked

      super
    end

    def on_trap(*)
      Agent.current ? Agent.current.signalled : super
    end

    # These would wait for the session thread, which is blocked during a stop, or render for the console.
    %i[on_load show_src show_frames].each do |name|
      define_method(name) { |*args, **options| super(*args, **options) unless Agent.current }
    end

    def process_dap(args)
      args.first.is_a?(Job) ? args.first.perform : super
    end
  end

  module SessionHooks
    SETTLE_SECONDS = 2

    def program_clients
      Thread.list.map { |thread| get_thread_client(thread) }.reject(&:management?)
    end

    def client_by_id(id)
      program_clients.find { |client| client.id == id } or raise RequestError.new('input', "Thread #{id} has ended.")
    end

    def holding_threads?
      @thread_stopper.enabled?
    end

    def adopt_stopped_threads
      program_clients.each do |client|
        stopped = client.thread == Thread.current
        client.adopt(parked: !stopped) if stopped || client.waiting?
      end
    end

    # Yields once for the current stop and each one queued behind it. rdbg raises no event when a stop ends.
    def run_on
      deadline = Latch.now + SETTLE_SECONDS
      resumed = nil
      while (in_subsession? || program_clients.any?(&:held_frames)) && Latch.now < deadline
        stopped = @tc
        yield if in_subsession? && stopped && stopped != resumed
        resumed = stopped
        sleep 0.001
      end
    end

    private

    # rdbg would also resume a thread whose own stop is still queued.
    def waiting_thread_clients
      Agent.current ? @th_clients.values.select(&:parked) : super
    end

    # rdbg would ask the session thread, so an evaluation that starts a thread would never end.
    def ask_thread_client(thread)
      return super unless Agent.current

      client = DEBUGGER__::ThreadClient.new(@tc_id += 1, @q_evt, Queue.new, thread)
      @th_clients = @th_clients.select { |known, _| known.alive? }.merge(thread => client)
      client
    end
  end

  DEBUGGER__::ThreadClient.prepend(ThreadClientHooks)
  DEBUGGER__::Session.prepend(SessionHooks)
end
