# frozen_string_literal: true

module BreakwaterAgent
  # Puts the agent behind the DAP connection of an rdbg that the program opened itself, for as long as that lasts.
  module Takeover
    module Forks
      def _fork
        super.tap { |pid| Agent.current&.release if pid.zero? }
      end
    end

    # Runs in the thread that rdbg has stopped.
    def self.start
      interface = DEBUGGER__::SESSION.instance_variable_get(:@ui)
      interface.singleton_class.prepend(self)
      Process.singleton_class.prepend(Forks)
      interface.adopt
    end

    def adopt
      # Otherwise a forked child would read from this connection too.
      @fork_mode = DEBUGGER__::CONFIG[:fork_mode]
      DEBUGGER__::CONFIG[:fork_mode] = :parent
      @agent = Agent.new(self)
      DEBUGGER__::SESSION.adopt_stopped_threads
      Process.pid
    end

    def deliver(message)
      send(**message)
    rescue StandardError
      nil # The reader sees the same loss, and lets the program go.
    end

    def resume
      @q_msg << 'continue'
    end

    def event(type, *args)
      @agent ? @agent.session_event(type, args.last) : super
    end

    def recv_request
      while (request = super) && @agent && request['command'].start_with?(Agent::PREFIX)
        @agent.answer(request)
      end
      request
    ensure
      abandon unless request
    end

    private

    # rdbg takes a connection that is lost during a stop for the order to kill the program.
    def abandon
      return unless @agent

      @agent.leave
      @agent = nil
      DEBUGGER__::CONFIG[:fork_mode] = @fork_mode
    end
  end
end
