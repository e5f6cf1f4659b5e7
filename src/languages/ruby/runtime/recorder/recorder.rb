# frozen_string_literal: true

module BreakwaterAgent
  # One process's recording: what is watched when, and the events that are not steps.
  class Recorder
    TEST_FILE = %r{(\A|/)(tests?|specs?|features)/|(\A|/)test_[^/]*\z|_(test|spec)\.rb\z}
    MESSAGE_CHARS = 100_000
    # A script's top level at its end, in the shape of a TracePoint.
    Ending = Struct.new(:binding, :return_value)

    def initialize(request)
      @request = request
      @detail = request['detail']
      @roots = request['roots'].map { |root| File.join(root, '') }
      @journal = Journal.new(request)
      @tracer = Tracer.new(@journal) { |passed| checked(passed) }
      @files = {}
      @hooks = []
      @runner = @test = @failure = nil
      @has_failed = @done = false
    end

    def start
      @tracer.switch(:steps)
      @hooks << TracePoint.new(:script_compiled) { |trace| loaded(trace.instruction_sequence) unless trace.eval_script }
      @hooks << TracePoint.new(:raise) { |trace| @tracer.raised(trace.raised_exception) }
      @hooks << TracePoint.new(:rescue) { @tracer.rescued } if RUBY_VERSION >= '3.3'
      @hooks.each(&:enable)
      recorder = self
      Process.singleton_class.prepend(Module.new { define_method(:_fork) { super().tap { |pid| recorder.forked if pid.zero? } } })
      # Registered first, so it runs last.
      at_exit { finish($!) }
    end

    def forked
      @journal = Journal.new(@request)
      @tracer.restart(@journal)
      @test = nil
    end

    private

    def file = @journal.file

    # The real path, if that is a file of the project.
    def own(path)
      @files.fetch(path) do
        real = Preview.utf8(File.realpath(path)) if File.file?(path)
        @files[path] = (real if real&.start_with?(*@roots) && !Installed.file?(real) && !real.start_with?(File.dirname(__dir__)))
      end
    end

    def loaded(iseq)
      order_minitest if iseq.path.end_with?('/minitest.rb', '/minitest/test.rb')
      runner = Runners.in_file(iseq.path)
      return hook(runner, iseq) if runner
      return hook_aggregator(iseq) if iseq.path.end_with?(Runners::AGGREGATOR)

      path = own(iseq.path) or return
      kind = iseq.path == $0 ? :main : :import
      inside = path.delete_prefix(@roots.select { |root| path.start_with?(root) }.max_by(&:size))
      @tracer.watch(iseq) { Source.new(path, iseq, kind, test: inside.match?(TEST_FILE)) }
    end

    def hook(runner, iseq)
      version = Installed.gem_version(iseq.path)
      name, event, error = runner.failed
      runs, failures = [runner.run, name].map { |each| Runners.methods_named(each, iseq) }
      missed = -> { file.note("#{runner.tool} #{version} is not as Breakwater knows it, so its tests may not be told apart.") }
      return missed.call if runs.empty? || failures.empty?

      take_charge(runner, version)
      runs.each { |method| on(method, :call, missed) { |trace| started(runner, trace) } }
      runs.each { |method| on(method, :return, missed) { |trace| ended(runner, trace) } }
      failures.each { |method| on(method, event, missed) { |trace| failed(error.call(trace)) } }
    end

    # At its return, the failure has its backtrace.
    def hook_aggregator(iseq)
      missed = -> { file.note("RSpec #{Installed.gem_version(iseq.path)} is not as Breakwater knows it, so aggregated failures have no line.") }
      methods = Runners.methods_named('call', iseq)
      methods.each { |method| on(method, :return, missed) { |trace| failed(Runners.aggregated(trace)) } }
      missed.call if methods.empty?
    end

    def on(method, event, missed)
      @hooks << TracePoint.new(event) do |trace|
        yield trace
      rescue NoMethodError
        missed.call
      end
      @hooks.last.enable(target: method)
    end

    def take_charge(runner, version)
      @runner = runner
      file.always('runner', { name: runner.tool.downcase, version: version }.compact)
      @tracer.switch(:off) unless @detail['kind'] == 'all'
    end

    # Both passes run the tests in one order, and one at a time. Minitest counts its threads as it loads.
    def order_minitest
      ENV['SEED'] ||= File.dirname(@request['folder']).sum.to_s
      ENV['MT_CPU'] ||= '1'
    end

    def started(runner, trace)
      # This is how Minitest and test-unit are told to end a run: they still report and clean up.
      raise Interrupt if @done && !runner.stop
      return file.note('Tests ran side by side, so what one ran may be counted for another.') if @test

      @test = runner.name.call(trace)
      @subject = trace.self
      @failure = nil
      tell({ kind: 'started', test: @test })
      @tracer.switch(mode_for(@test))
      Prints.start if @tracer.mode == :steps
    end

    def mode_for(test)
      case @detail['kind']
      when 'all' then :steps
      when 'test' then test == @detail['test'] && !@done ? :steps : :off
      when 'tests' then test.include?(@detail['part']) && !@has_failed ? :steps : :branches
      else :branches
      end
    end

    def ended(runner, trace)
      return unless @test && trace.self.equal?(@subject)

      tell({ kind: 'ended', test: @test, outcome: runner.outcome.call(trace) })
      @done ||= @detail['kind'] == 'test' && @test == @detail['test'] && @failure
      runner.stop&.call if @done
      @test = @subject = nil
      Prints.stop
      @tracer.switch(:off) unless @detail['kind'] == 'all'
    end

    def checked(passed)
      return unless @test && !@failure && (@journal.write_branches || @tracer.mode == :steps)

      passed ? file.event('test', { kind: 'checked', test: @test }, EventFile.now) : file.event('checkThrew')
    end

    def failed(error)
      return unless @test && error && !@failure

      @failure = true
      @has_failed ||= @tracer.mode == :steps
      tell({ kind: 'checked', test: @test, failure: describe(error).merge({ printed: Prints.text }.compact) })
    end

    def tell(event)
      @journal.write_branches
      file.always('test', event, EventFile.now)
    end

    def describe(error)
      stack = (error.backtrace || []).filter_map do |frame|
        path, line = Preview.utf8(frame).match(/\A(.+?):(\d+)/)&.captures
        { file: own(path), line: line.to_i } if path && own(path)
      end
      { type: Preview.name_of(error.class), message: Preview.message(error)[0, MESSAGE_CHARS], stack: stack }
    end

    def finish(error)
      failure = error unless SystemExit === error
      @tracer.finish(Ending.new(TOPLEVEL_BINDING, nil), failure)
      @tracer.switch(:off)
      @journal.write_branches
      file.always('failure', describe(failure)) if failure
      file.always('end')
    end
  end
end
