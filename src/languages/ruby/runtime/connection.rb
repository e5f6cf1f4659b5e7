# frozen_string_literal: true

require 'socket.so'
# By its path, so that no version of the gem is fixed before the program's Gemfile is read.
require File.join(RbConfig::CONFIG['rubyarchdir'], 'io/wait') unless IO.method_defined?(:wait_readable)

module BreakwaterAgent
  # rdbg's user interface for a launched process. Unlike rdbg's own server it connects outward, so that each
  # forked or spawned process has a connection of its own.
  class Connection < DEBUGGER__::UI_Base
    DEADLOCK_CHECK_SECONDS = 0.2

    # These two end the process without its exit handlers, which would send the last counts.
    module Exits
      def exit!(...)
        Agent.finish(nil)
        super
      end

      def exec(...)
        Agent.finish(nil)
        super
      end
    end

    module PrivateExits
      Exits.instance_methods.each { |name| private define_method(name, Exits.instance_method(name)) }
    end

    module Forks
      def _fork
        super.tap { |pid| Connection.reconnect if pid.zero? }
      end

      def daemon(*)
        super.tap { Connection.reconnect }
      end
    end

    class << self
      def start(path)
        @current = new(path)
        DEBUGGER__::CONFIG.set_config(log_level: 'FATAL', no_color: true)
        # rdbg would share one connection among forks, and keep SIGINT for its console.
        [DEBUGGER__::ForkInterceptor, DEBUGGER__::TrapInterceptor, *daemon_interceptor].each do |patch|
          patch.instance_methods(false).each { |name| patch.remove_method(name) }
        end
        Process.singleton_class.prepend(Forks, Exits)
        Kernel.singleton_class.prepend(Exits)
        Kernel.prepend(PrivateExits)
        trap(:URG) { DEBUGGER__::ThreadClient.current.on_trap(:SIGURG) }
        start_session
        @current.await_start
      end

      def reconnect
        Agent.current&.release
        DEBUGGER__::SESSION.activate(on_fork: true)
        @current.await_start
      end

      private

      def daemon_interceptor
        DEBUGGER__::ForkInterceptor.constants.map { |name| DEBUGGER__::ForkInterceptor.const_get(name) }
      end

      def start_session
        # Early versions take the interface when the session is made.
        early = DEBUGGER__::Session.instance_method(:initialize).arity == 1
        DEBUGGER__.const_set(:SESSION, early ? DEBUGGER__::Session.new(@current) : DEBUGGER__::Session.new)
        DEBUGGER__::SESSION.activate(@current) unless early
      end
    end

    attr_reader :reader_thread

    def initialize(path)
      super()
      @path = path
    end

    def activate(_session, on_fork: false)
      @socket.close if on_fork && @socket&.autoclose?
      @commands = Queue.new
      @agents = Queue.new
      @turn = Queue.new << true
      @socket = connect
      @inode = @socket&.stat&.ino
      @reader_thread = Thread.new { serve(@agents.pop) }
      @reader_thread.name = 'DEBUGGER__::Breakwater'
    end

    # The program must not run before its breakpoints are set.
    def await_start
      OwnThreads.hide(@reader_thread, DEBUGGER__::SESSION.instance_variable_get(:@session_server))
      agent = Agent.new(self)
      @agents << agent
      agent.await_start
    end

    def deliver(message)
      body = Json.generate(message)
      # A queue for a lock, since a signal handler may not take a Mutex.
      @turn.pop
      begin
        own_socket.write("Content-Length: #{body.bytesize}\r\n\r\n#{body}")
      ensure
        @turn << true
      end
    rescue IOError, SystemCallError
      Agent.current&.allow_exit # The reader sees the same loss, and lets the program go.
    end

    def resume
      @commands << 'continue'
    end

    def readline(_prompt)
      @commands.pop || 'continue'
    end

    def event(type, *args)
      Agent.current&.session_event(type, args.last)
    end

    def remote? = true
    def width = 80
    def puts(*) = nil
    def deactivate = nil

    private

    def connect
      UNIXSocket.new(@path).binmode
    rescue SystemCallError
      nil # A kept daemon may fork after the debug session has ended.
    end

    # The program may have closed the descriptor, and opened a file of its own under the same number.
    def own_socket
      @socket && @socket.stat.ino == @inode ? @socket : raise(IOError, 'the connection is gone')
    end

    # Not with `gets`, which would change the program's `$.`.
    def read_header
      until own_socket.wait_readable(DEADLOCK_CHECK_SECONDS)
        OwnThreads.allow_deadlock_report unless DEBUGGER__::SESSION.in_subsession?
      end
      header = +''
      header << (own_socket.read(1) or return) until header.end_with?("\r\n\r\n")
      header
    end

    def serve(agent)
      while (header = read_header)
        agent.answer(Json.parse(@socket.read(header[/\d+/].to_i)))
      end
    rescue IOError, SystemCallError
      @socket.autoclose = false if @socket && !@socket.closed?
    ensure
      agent.release
      @commands.close
    end
  end
end
