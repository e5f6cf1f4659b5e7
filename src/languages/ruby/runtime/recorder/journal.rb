# frozen_string_literal: true

module BreakwaterAgent
  # What all the calls of one process share: its file, its numbering, and the limits of sampling.
  class Journal
    # A step costs several times what it does in Python, so sampling starts earlier.
    STEP_COST = 10

    attr_reader :file, :accesses

    def initialize(request)
      @limits = request['limits'].merge('steps' => request['limits']['steps'] / STEP_COST)
      @file = EventFile.new(request['folder'], @limits['bytes'])
      @accesses = Accesses.new(@limits['valueChars'])
      @functions, @described, @branches, @quotas = Array.new(4) { {}.compare_by_identity }
      @taken = {}
      @last_id = @last_call = 0
      @steps_left = @limits['steps']
      @sampling = false
    end

    def write(lines) = @file.write(lines)
    def next_call = @last_call += 1
    def error_json(error) = @accesses.quote(@accesses.text(error)[2...-1])

    def function(scope, statements: false)
      id = @functions[scope] ||= (@last_id += 1).tap { |own| @file.event('function', own, scope.describe) }
      return id if !statements || @described.key?(scope)

      shown = scope.all_statements.uniq(&:line).select { |each| scope.source.runs?(each) }
      @file.event('statements', id, shown.map(&:describe))
      @described[scope] = id
    end

    def branches_of(scope) = @branches[scope] ||= {}
    def take(branch) = @taken[branch] = true

    def branch(scope, from, to)
      function = function(scope)
      (@last_id += 1).tap { |id| write(%(["branch",#{id},#{function},#{from},#{to}]\n)) }
    end

    # Returns whether any branch was taken since the last time.
    def write_branches
      return false if @taken.empty?

      taken, @taken = @taken, {}
      write(%(["ran",[#{taken.keys.join(',')}]]\n))
      true
    end

    # How many calls of each function have been kept for a line of a test, or near the top of a script.
    def quota_at(statement) = @quotas[statement] ||= Hash.new(0).compare_by_identity
    def skips_line?(count) = @sampling && count > @limits['sampledLines']

    def skips_call?(scope, parent)
      @file.full? || (@sampling && parent && (parent.quota[scope] += 1) > @limits['sampledCalls'])
    end

    # Each time that a further quarter of the limit is used, the samples thin out, to last until the failure.
    def count_step
      return if (@steps_left -= 1).positive?

      @steps_left = @limits['steps'] / 4
      if @sampling
        @limits['sampledCalls'] = [@limits['sampledCalls'] / 5, 1].max
        @limits['sampledLines'] = [@limits['sampledLines'] / 3, 1].max
      else
        @sampling = true
        @file.always('limit', 'steps')
      end
    end
  end
end
