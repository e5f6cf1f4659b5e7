# frozen_string_literal: true

module BreakwaterAgent
  # An error that is ready for the caller. Its kind is one of src/protocol/errors.ts.
  class RequestError < StandardError
    def self.from_expression(error)
      kind = 'exception'
      kind = 'syntax' if SyntaxError === error
      kind = 'name' if NameError === error && !(NoMethodError === error)
      new(kind, Values.error(error))
    end

    attr_reader :kind

    def initialize(kind, message)
      super(message)
      @kind = kind
    end
  end

  # A wait with a deadline that also works inside a signal handler.
  class Latch
    def self.now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

    def initialize
      @reader, @writer = IO.pipe
    end

    def open
      @writer.close
    end

    def wait(seconds)
      return false unless IO.select([@reader], nil, nil, seconds)

      @reader.close
      true
    end
  end

  # Work for a stopped thread, so that it sees that thread's locks and variables. It is interrupted at its deadline.
  class Job
    class Expired < Exception; end

    INTERRUPTS = 10
    INTERRUPT_SECONDS = 0.1

    def initialize(&work)
      @work = work
      @done = Latch.new
      @released = Queue.new
    end

    def run_on(client, seconds)
      client << [:dap, self]
      unless @done.wait(seconds)
        stuck = 'It did not finish in time and is still running. Restart the debug session.'
        raise RequestError.new('timeout', stuck) unless interrupt(client)

        raise RequestError.new('timeout', "It did not finish within #{format('%g', seconds)} s and was interrupted. The program is still paused.")
      end
      raise @error if @error

      @result
    ensure
      @released.close
    end

    def perform
      Thread.handle_interrupt(Expired => :never) do
        attempt { @result = ThreadState.current.busy(&@work) }
        @done.open
        @released.pop
        # An interrupt that came too late must not reach the program.
        INTERRUPTS.times { attempt { Thread.pass } if Thread.pending_interrupt? }
      end
    end

    private

    def interrupt(client)
      INTERRUPTS.times.any? do
        client.thread.raise(Expired) if @attempting
        @done.wait(INTERRUPT_SECONDS)
      end
    end

    def attempt(&work)
      @attempting = true
      Thread.handle_interrupt(Expired => :immediate, &work)
    rescue Exception => e
      @error = RequestError === e ? e : RequestError.from_expression(e)
    ensure
      @attempting = false
    end
  end
end
