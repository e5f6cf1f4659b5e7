# frozen_string_literal: true

module BreakwaterAgent
  # Stops for exceptions. Whether one is rescued shows only later, so its frames are kept from the raise.
  class Failures
    KEPT = 32
    CAUSES = 5
    # Where a framework has rescued an exception only to report it: the file, the method, and what finds the exception.
    REPORTERS = [
      ['/rspec/core/example.rb', 'set_exception', :call, ->(at) { argument(at) unless at.self.execution_result.pending_message }],
      ['/rspec/core/reporter.rb', 'notify_non_example_exception', :call, ->(at) { argument(at) }],
      ['/minitest/test.rb', 'capture_exceptions', :return, ->(at) { at.self.failures.last&.error unless at.self.skipped? }],
      ['/rake/application.rb', 'display_error_message', :call, ->(at) { argument(at) }]
    ].freeze

    def self.argument(trace)
      trace.binding.local_variable_get(trace.parameters.first.last)
    end

    def initialize(agent)
      @agent = agent
      @frames = {}.compare_by_identity
      @shown = ObjectSpace::WeakMap.new
      @hooks = [TracePoint.new(:raise) { |trace| raised(trace.raised_exception) }.tap(&:enable)]
      Code.loaded { |iseq| REPORTERS.any? { |_, name| iseq.label == name } }.each { |iseq| loaded(iseq.absolute_path, iseq) }
    end

    attr_writer :mode

    def loaded(file, root)
      REPORTERS.each do |suffix, name, event, find|
        next unless file.end_with?(suffix)

        Code.methods_named(name, root).each do |method|
          @hooks << TracePoint.new(event) { |trace| reported(trace, find) }.tap { |hook| hook.enable(target: method) }
        end
      end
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

    def reported(trace, find)
      return if ThreadState.current.busy?

      error = find.call(trace)
      frames = Exception === error ? frames_of(error) : []
      stop(error, frames) if frames.any? { |frame| Frames.user?(frame) }
    rescue NoMethodError
      nil # A version of the framework that is built otherwise: its own report must go on.
    end

    # Ruby has no raise event for a stack overflow, so that one has places only.
    def frames_of(error)
      @frames[error] || Frames.from_locations(error.backtrace_locations)
    end

    def stop(error, frames, live: false)
      return if @mode == 'none' || frames.empty? || @shown.key?(error)

      @shown[error] = true
      causes = Enumerator.produce(error, &:cause).take_while(&:itself).drop(1).first(CAUSES)
      info = describe(error).merge(causes.any? ? { causes: causes.map { |cause| describe(cause).merge(origin(cause)) } } : {})
      @agent.stop({ reason: 'exception', exception: info, unwound: !live }, frames)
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
