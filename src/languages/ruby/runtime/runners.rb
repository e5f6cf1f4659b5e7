# frozen_string_literal: true

module BreakwaterAgent
  # Where each test runner starts a test, ends it and takes its failure. A hook is a method with an event of
  # TracePoint, so the runner's code and stack stay as they are. Each lambda takes that TracePoint.
  module Runners
    # `file` has the methods. `run` lasts as long as a test. `failed` is a method, its event, and what gives the error.
    # `sides` gives what was expected and what came, from a lambda that reads variables in the frame of a method.
    Runner = Struct.new(:tool, :file, :run, :name, :outcome, :failed, :sides, :stop, keyword_init: true)

    def self.argument(trace) = trace.binding.local_variable_get(trace.parameters.first.last)

    ALL = [
      Runner.new(
        tool: 'RSpec', file: '/rspec/core/example.rb', run: 'run',
        name: ->(at) { at.self.full_description.then { |text| at.self.metadata[:description].empty? ? "#{text.strip} (#{at.self.id})" : text } },
        outcome: ->(at) { { passed: 'passed', pending: 'skipped' }.fetch(at.self.execution_result.status, 'failed') },
        failed: ['set_exception', :call, ->(at) { argument(at) unless at.self.execution_result.pending_message }],
        sides: lambda do |variables|
          matcher = variables.call('handle_matcher', :matcher)&.first
          [matcher.expected, matcher.actual] if matcher.class.name.to_s.match?(/BuiltIn::(Eq|Eql|Equal)\z/)
        end,
        stop: -> { ::RSpec.world.wants_to_quit = true }
      ),
      Runner.new(
        tool: 'Minitest', file: '/minitest/test.rb', run: 'run',
        name: ->(at) { "#{at.self.class}##{at.self.name}" },
        outcome: ->(at) { at.self.skipped? ? 'skipped' : (at.self.passed? && 'passed') || 'failed' },
        failed: ['capture_exceptions', :return, ->(at) { at.self.failures.last&.error unless at.self.skipped? }],
        sides: ->(variables) { variables.call('assert_equal', :exp, :act) }
      ),
      Runner.new(
        tool: 'test-unit', file: '/test/unit/testcase.rb', run: 'run',
        name: ->(at) { "#{at.self.class}##{at.self.local_name}" },
        outcome: ->(at) { at.self.passed? ? (at.self.interrupted? && 'skipped') || 'passed' : 'failed' },
        failed: ['handle_exception', :call, ->(at) { argument(at).then { |error| error unless error.class.name.to_s.match?(/::(Omitted|Pended)Error\z/) } }],
        sides: ->(variables) { variables.call('assert_equal', :expected, :actual) }
      )
    ].freeze

    # Under RSpec's `aggregate_failures`, a failed expectation is not raised. It is the argument of this file's `call`.
    AGGREGATOR = '/rspec/expectations/failure_aggregator.rb'

    def self.aggregated(trace) = (argument(trace) unless ::RSpec.current_example&.execution_result&.pending_message)

    def self.in_file(path) = ALL.find { |runner| path.end_with?(runner.file) }

    def self.methods_named(name, iseq, found = [])
      found << iseq if iseq.label == name && iseq.trace_points.any? { |_, event| event == :call }
      iseq.each_child { |child| methods_named(name, child, found) }
      found
    end
  end
end
