# frozen_string_literal: true

module BreakwaterAgent
  # The two threads that debugging adds to a launched program. It must not join or kill them, and they must not hide
  # a deadlock of its own.
  module OwnThreads
    GROUP = ThreadGroup.new

    module Unlisted
      def list
        super.reject { |thread| GROUP.equal?(thread.group) }
      end
    end

    class << self
      def hide(*threads)
        threads.each { |thread| GROUP.add(thread) }
        Thread.singleton_class.prepend(Unlisted)
      end

      # Ruby reports a deadlock only when every thread sleeps with no timeout, which one that reads a socket never
      # does. So when all the others do, the reader joins them, until one of them moves or gets Ruby's error.
      def allow_deadlock_report
        return if Thread.ignore_deadlock || Ractor.count > 1

        reader = Thread.current
        return unless (Thread.list + GROUP.list - [reader]).all? { |thread| sleeps_forever?(thread) }

        moved = Queue.new
        watch = TracePoint.new(:line, :return, :c_return, :raise) { moved.close unless Thread.current.equal?(reader) }
        watch.enable
        # A thread that is on its way to a stop runs inside a hook, where the watch cannot see it.
        moved.pop unless Thread.list.any? { |thread| ThreadState.of(thread).busy? }
        watch.disable
      end

      private

      # `Thread#status` says "sleep" for both kinds.
      def sleeps_forever?(thread)
        Thread.instance_method(:to_s).bind_call(thread).end_with?(' sleep_forever>')
      end
    end
  end
end
