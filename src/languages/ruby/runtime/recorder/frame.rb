# frozen_string_literal: true

module BreakwaterAgent
  # A call under way, of which nothing is recorded. Its subclasses are the two passes.
  class Frame
    # `blocks` are those that its statements are running, innermost last. They count as loops of this call.
    # For each, `yielded` says whether another of the project's methods runs it.
    attr_reader :scope, :blocks, :yielded, :importing, :depth
    # The exception that is unwinding it, if any is.
    attr_accessor :statement, :error

    def initialize(scope, parent)
      @scope = scope
      @blocks = []
      @yielded = []
      @importing = scope.kind == :import || parent&.importing
      @depth = parent ? parent.depth + 1 : 0
    end

    def step(_statement, _trace) = nil
    def enter_block(_block, _trace) = nil
    def leave_block(_block, _trace) = nil
    def raised(_error) = nil
    def finish(_trace, _error) = nil
  end

  # The cheap pass: which line followed which.
  class BranchFrame < Frame
    def initialize(scope, parent, journal)
      super(scope, parent)
      @journal = journal
      @branches = journal.branches_of(scope)
      @line = 0
    end

    def step(following, _trace) = take(following.line)
    def enter_block(block, _trace) = (take(block.owner.line) unless @line == block.owner.line)
    def finish(_trace, _error) = take(0)

    private

    def take(line)
      @journal.take(@branches[@line << 24 | line] ||= @journal.branch(scope, @line, line)) unless importing
      @line = line
    end
  end
end
