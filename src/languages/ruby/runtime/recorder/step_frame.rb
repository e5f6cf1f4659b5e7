# frozen_string_literal: true

module BreakwaterAgent
  # The deep pass: one call, step by step.
  class StepFrame < Frame
    attr_reader :number, :quota

    def initialize(scope, parent, journal, trace)
      super(scope, parent)
      @journal = journal
      @accesses = journal.accesses
      @number = journal.next_call
      @quota = parent ? parent.quota : journal.quota_at(nil)
      # The value that each path was last seen to have, as JSON.
      @seen = {}
      @visited = {}.compare_by_identity
      @steps = 0
      @skipped = Hash.new(0)
      function = journal.function(scope, statements: true)
      journal.write(%(["call",#{@number},#{function},#{parent ? parent.number : 0},{#{arguments(trace)}}]\n))
    end

    def step(following, trace)
      @quota = @journal.quota_at(following) if scope.source.test? || depth < 2
      binding = trace.binding
      @journal.write(close(following, binding) + begin_step(following, binding))
      @result_line = @line if !following.ensuring || following.returns
    end

    def enter_block(block, trace)
      binding = trace.binding
      events = @line == block.owner.line ? close(block.statements.values.first, binding) : begin_step(block.owner, binding, block.parameters)
      @open = false
      return if @line.nil?

      sets = block.parameters.filter_map { |name| store(Path.new(name.to_s, nil, name), binding, true) }
      @journal.write(events + sets.join)
    end

    def leave_block(block, trace)
      @journal.write(close(block.owner, trace.binding, leaving: block.owner))
    end

    def raised(error)
      @journal.write(%(#{catch_up}["raise",#{@number},#{@journal.error_json(error)}]\n))
    end

    def skip_call(callee) = @skipped[@journal.function(callee)] += 1

    def finish(trace, error)
      return @journal.write(%(#{skips}["return",#{@number},"nil"]\n)) unless trace

      ending = error ? %("throw",#{@number},#{@journal.error_json(error)}) : %("return",#{@number},#{result(trace)})
      @journal.write("#{catch_up}#{close(nil, trace.binding)}#{skips}#{resumption unless error}[#{ending}]\n")
    end

    private

    # An `ensure` has run since the statement that made the result.
    def resumption = (%(["resume",#{@number},#{@result_line}]\n) if @result_line && statement&.ensuring)

    # Ruby reports a method that `throw` or a block's `break` or `return` cuts short as one that returns nil there.
    def result(trace)
      cut_short = scope.kind == :method && nil.equal?(trace.return_value) && statement && !statement.returns && statement.last < scope.last && trace.lineno < scope.last
      cut_short ? '""' : @accesses.json(trace.return_value)
    end

    def arguments(trace)
      return '' unless %i[method block].include?(scope.kind)

      binding = trace.binding
      names = scope.kind == :block ? scope.parameters : trace.parameters.filter_map { |_, name| name if name&.match?(/\A[[:alpha:]_]/) }
      (scope.kind == :method && scope.name.match?(/[#.]/) ? [:self, *names] : names).filter_map do |name|
        value = @accesses.value(Path.new(nil, nil, name), binding)
        "#{@accesses.quote(name.to_s)}:#{@seen[name.to_s] = @accesses.json(value)}" unless Accesses::UNKNOWN.equal?(value)
      end.join(',')
    end

    # A loop's header at a later turn has the block's binding, in which the block's parameters hide other variables.
    def begin_step(following, binding, hidden = [])
      if @journal.skips_line?(@steps += 1) && @visited.key?(following)
        @skipped[0] += 1
        @line = nil
        return ''
      end
      @visited[following] = @open = true
      @journal.count_step
      events = "#{skips}[#{@number},#{@line = following.line}]\n"
      following.reads.each_value { |path| events << read(path, binding).to_s unless path.uses?(hidden) }
      events
    end

    # The running statement must be in the recording, though sampling has left it out.
    def catch_up
      return '' if @line || !statement

      @skipped[0] -= 1
      @open = true
      "#{skips}[#{@number},#{@line = statement.line}]\n"
    end

    def skips
      return '' if @skipped.empty?

      @skipped.filter_map { |function, count| %(["skipped",#{@number},#{function},#{count}]\n) if count.positive? }.join.tap { @skipped.clear }
    end

    # What the last statement changed, and the statements around it that end with it.
    def close(following, binding, leaving: nil)
      events = +''
      return events unless statement && @line

      events << changes(statement, binding) if @open && !statement.stores_late?
      @open = false
      outer = statement
      until outer.nil? || outer.equal?(leaving) || outer.equal?(scope.owner) || following&.parent&.within?(outer)
        events << changes(outer, binding) if outer.stores_late?
        outer = outer.parent
      end
      events
    end

    def changes(done, binding)
      stored = done.stores.each_value.filter_map { |path| store(path, binding, !error && done.assigned == path.text) }
      (stored + done.reads.each_value.filter_map { |path| change_in_place(path, binding, done) }).join
    end

    def read(path, binding)
      value = @accesses.value(path, binding)
      return unknown(path) if Accesses::UNKNOWN.equal?(value)

      json = @accesses.json(value)
      return if @seen[path.text] == json

      @seen[path.text] = json
      %(["read",#{@number},#{@accesses.quote(path.text)},#{@accesses.local?(path) ? '0,""' : @accesses.place(path, binding)},#{json}]\n)
    end

    # Takes back the value that the path last had.
    def unknown(path) = (%(["read",#{@number},#{@accesses.quote(path.text)},0,"",""]\n) if @seen.delete(path.text))

    def store(path, binding, certain)
      value = @accesses.value(path, binding)
      return if Accesses::UNKNOWN.equal?(value)

      json = @accesses.json(value)
      # A variable that a line may or may not assign is nil until it does.
      return if !certain && @seen.fetch(path.text, '"nil"') == json

      name = @accesses.quote(path.text)
      @seen[path.text] = json
      @accesses.local?(path) ? %(["set",#{@number},#{name},#{json}]\n) : %(["write",#{@number},#{name},#{@accesses.place(path, binding)},#{json}]\n)
    end

    # A core method such as `<<` or `sort!`. The project's own methods tell their writes themselves.
    def change_in_place(path, binding, done)
      value = @accesses.value(path, binding)
      return unless Array === value || Hash === value || String === value || (defined?(::Set) && ::Set === value)

      before = @seen[path.text]
      json = @accesses.json(value)
      id = @accesses.id(value)
      return if before == json || !before&.end_with?(",#{id}]")

      @seen[path.text] = json
      %(["write",#{@number},#{@accesses.quote(path.text)},#{id},"",#{json}]\n) if done.stores.each_value.none? { |each| each.holder&.text == path.text }
    end
  end
end
