# frozen_string_literal: true

module BreakwaterAgent
  # Stops for exceptions. Whether one is rescued shows only later, so its frames are kept from the raise.
  class Failures
    KEPT = 32
    CAUSES = 5
    # The ids of the causes' frames start here, beyond those of any stack.
    FIRST_CAUSE_FRAME = 1_000_000
    TEXT_CHARS = 100_000
    # Where a framework has rescued an exception only to report it. `error` reads the hook's TracePoint.
    Reporter = Struct.new(:tool, :file, :method_name, :event, :error, :runner)
    # A test, in the shape of a TracePoint in one of its methods.
    Subject = Struct.new(:self)
    REPORTERS = [
      *Runners::ALL.map { |runner| Reporter.new(runner.tool, runner.file, *runner.failed, runner) },
      Reporter.new('RSpec', '/rspec/core/reporter.rb', 'notify_non_example_exception', :call, Runners.method(:argument)),
      Reporter.new('RSpec', Runners::AGGREGATOR, 'call', :call, Runners.method(:aggregated), Runners::ALL.first),
      Reporter.new('Rake', '/rake/application.rb', 'display_error_message', :call, Runners.method(:argument))
    ].freeze

    def initialize(agent)
      @agent = agent
      @frames = {}.compare_by_identity
      @shown = ObjectSpace::WeakMap.new
      @failed_tests = {}
      @hooks = [TracePoint.new(:raise) { |trace| raised(trace.raised_exception) }.tap(&:enable)]
      Code.loaded { |iseq| REPORTERS.any? { |reporter| iseq.label == reporter.method_name } }.each do |method|
        reporter = REPORTERS.find { |each| each.method_name == method.label && method.absolute_path.end_with?(each.file) }
        hook(reporter, method) if reporter
      end
    end

    attr_writer :mode

    def cause_frame(id) = (@cause_frames.fetch(id - FIRST_CAUSE_FRAME) if id >= FIRST_CAUSE_FRAME)

    def loaded(file, root)
      reporter = REPORTERS.find { |each| file.end_with?(each.file) } or return
      methods = Code.methods_named(reporter.method_name, root)
      methods.each { |method| hook(reporter, method) }
      missed(reporter, file) if methods.empty?
    end

    def uncaught(error)
      return if [SystemExit, SignalException, SyntaxError].any? { |type| type === error }

      stop(error, frames_of(error))
    end

    def clear
      @hooks.each(&:disable)
      @frames.clear
    end

    private

    def hook(reporter, method)
      @hooks << TracePoint.new(reporter.event) { |trace| reported(trace, reporter) }.tap { |hook| hook.enable(target: method) }
    end

    def missed(reporter, file)
      @agent.emit('hookMissed', { tool: reporter.tool, version: Installed.gem_version(file), consequence: 'its failures may not stop' })
    end

    def raised(error)
      state = ThreadState.current
      return if state.busy? || SystemExit === error

      state.raised = error
      return if @mode == 'none' || @frames.key?(error)

      frames = @frames[error] = Frames.capture
      @frames.shift if @frames.size > KEPT
      return unless @mode == 'all'

      origin = frames.find { |frame| !Frames.native?(frame) }
      stop(error, frames, live: true) if origin && Frames.user?(origin)
    end

    def reported(trace, reporter)
      return if ThreadState.current.busy?

      error = reporter.error.call(trace)
      return aggregated(error, reporter.runner) if error && reporter.file == Runners::AGGREGATOR

      return unless Exception === error

      frames = frames_of(error)
      test = reporter.runner&.name&.call(trace)
      return stop(error, frames, test: test, runner: reporter.runner) if frames.any? { |frame| Frames.user?(frame) }

      # The runner found it after the test had returned, as it does an unmet mock, or is summing up earlier stops.
      stop(error, Frames.blamed_by(error) || frames, test: test) if test && !@failed_tests.key?(test)
    rescue NoMethodError
      missed(reporter, trace.path)
    end

    def aggregated(error, runner)
      example = ::RSpec.current_example
      stop(error, Frames.capture, live: true, test: example && runner.name.call(Subject.new(example)), runner: runner)
    end

    # Ruby has no raise event for a stack overflow, so that one has places only.
    def frames_of(error)
      @frames[error] || Frames.from_locations(error.backtrace_locations)
    end

    def stop(error, frames, live: false, test: nil, runner: nil)
      return if @mode == 'none' || frames.empty? || @shown.key?(error)

      @shown[error] = true
      @failed_tests[test] = true if test
      @cause_frames = []
      causes = Enumerator.produce(error, &:cause).take_while(&:itself).drop(1).first(CAUSES)
      info = describe(error).merge(sides(runner, frames))
      info[:causes] = causes.map { |cause| describe(cause).merge(frames: past_frames(cause)) } if causes.any?
      @agent.stop({ reason: 'exception', exception: info, unwound: !live, test: test }.compact, frames)
    end

    def describe(error)
      { type: Values.name_of(error.class), message: Preview.message(error)[0, TEXT_CHARS] }
    end

    def sides(runner, frames)
      variables = lambda do |method, *names|
        scope = frames.find { |frame| frame.location.base_label == method && !Frames.user?(frame) }&.binding
        names.map { |name| scope.local_variable_get(name) } if scope && names.all? { |name| scope.local_variable_defined?(name) }
      end
      preview = Preview.new(TEXT_CHARS, inspects: true)
      ThreadState.current.busy do
        expected, actual = runner&.sides&.call(variables)&.map { |value| preview.of(value) }
        expected == actual ? {} : { expected: expected, actual: actual }
      end
    end

    def past_frames(cause)
      frames_of(cause).first(Requests::SAMPLE_FRAMES).map do |frame|
        id = FIRST_CAUSE_FRAME + (@cause_frames << frame).size - 1 if frame.binding
        Frames.describe(frame).merge({ id: id }.compact)
      end
    end
  end
end
