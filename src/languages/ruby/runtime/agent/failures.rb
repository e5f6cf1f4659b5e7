# frozen_string_literal: true

module BreakwaterAgent
  # Stops for exceptions. Whether one is rescued shows only later, so its frames are kept from the raise.
  class Failures
    KEPT = 32
    CAUSES = 5
    # Where a framework has rescued an exception only to report it. `error` and `test` read the hook's TracePoint.
    Reporter = Struct.new(:tool, :file, :method_name, :event, :error, :test)
    REPORTERS = [
      Reporter.new(
        'RSpec', '/rspec/core/example.rb', 'set_exception', :call,
        ->(at) { argument(at) unless at.self.execution_result.pending_message }, ->(at) { at.self.full_description }
      ),
      Reporter.new('RSpec', '/rspec/core/reporter.rb', 'notify_non_example_exception', :call, ->(at) { argument(at) }),
      Reporter.new(
        'Minitest', '/minitest/test.rb', 'capture_exceptions', :return,
        ->(at) { at.self.failures.last&.error unless at.self.skipped? }, ->(at) { "#{at.self.class}##{at.self.name}" }
      ),
      Reporter.new('Rake', '/rake/application.rb', 'display_error_message', :call, ->(at) { argument(at) })
    ].freeze

    def self.argument(trace)
      trace.binding.local_variable_get(trace.parameters.first.last)
    end

    def initialize(agent)
      @agent = agent
      @frames = {}.compare_by_identity
      @shown = ObjectSpace::WeakMap.new
      @hooks = [TracePoint.new(:raise) { |trace| raised(trace.raised_exception) }.tap(&:enable)]
      Code.loaded { |iseq| REPORTERS.any? { |reporter| iseq.label == reporter.method_name } }.each do |method|
        reporter = REPORTERS.find { |each| each.method_name == method.label && method.absolute_path.end_with?(each.file) }
        hook(reporter, method) if reporter
      end
    end

    attr_writer :mode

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
      frames = Exception === error ? frames_of(error) : []
      stop(error, frames, test: reporter.test&.call(trace)) if frames.any? { |frame| Frames.user?(frame) }
    rescue NoMethodError
      missed(reporter, trace.path)
    end

    # Ruby has no raise event for a stack overflow, so that one has places only.
    def frames_of(error)
      @frames[error] || Frames.from_locations(error.backtrace_locations)
    end

    def stop(error, frames, live: false, test: nil)
      return if @mode == 'none' || frames.empty? || @shown.key?(error)

      @shown[error] = true
      causes = Enumerator.produce(error, &:cause).take_while(&:itself).drop(1).first(CAUSES)
      info = describe(error).merge(causes.any? ? { causes: causes.map { |cause| describe(cause).merge(origin(cause)) } } : {})
      @agent.stop({ reason: 'exception', exception: info, unwound: !live, test: test }.compact, frames)
    end

    def describe(error)
      { type: Values.name_of(error.class), message: Values.message(error) }
    end

    def origin(error)
      place = error.backtrace_locations&.find { |location| Code.user?(location.path) }
      place ? { file: Code.file(place.path), line: place.lineno } : {}
    end
  end
end
