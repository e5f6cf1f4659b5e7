# frozen_string_literal: true

module BreakwaterAgent
  # A breakpoint on `name`, `Class#name` or `Class.name`. A bare name means the program's own methods.
  class FunctionSite
    Call = Struct.new(:key, :hits, :raised)
    NAME = /\A(?:(?:::)?(?<owner>[[:upper:]][[:word:]:]*)(?:#|\.|::))?(?<name>.+?)(?:\(\))?\z/m

    # Enough frames to get past the agent's own.
    CALLER_SEARCH = 20

    attr_reader :key, :name

    def initialize(agent, site)
      @agent = agent
      @key, @probes, place = site.values_at('key', 'probes', 'place')
      @owner, @name = NAME.match(place['name']).captures
      @file = place['file']
      @hooks = []
    end

    def bind_loaded
      found = Code.loaded { |iseq| iseq.label == @name && Code.method?(iseq) }
      bind(found) || { verified: false, pending: true, message: "no method #{@name} has been defined with def" }
    end

    # Hooks those of the methods that may be meant. Returns a binding when it is the first.
    def bind(methods)
      methods = methods.select { |iseq| @file ? Code.source(iseq) == @file : @owner || Code.user?(iseq.path) }
      methods.each { |iseq| hook(iseq) }
      # Whose method it is shows for certain only at a call.
      verify(methods.find { |iseq| @owner.nil? || mentions_owner?(iseq.absolute_path) })
    end

    def clear
      @hooks.each(&:disable)
    end

    private

    def verify(iseq)
      return if @verified || iseq.nil?

      @verified = true
      { verified: true, file: iseq.absolute_path, line: Code.lines(iseq, :line).first || iseq.first_lineno }.compact
    end

    def mentions_owner?(file)
      file && Values.utf8(File.binread(file)).match?(/\b(class|module)\s+[\w:]*\b#{@owner.split('::').last}\b/)
    rescue SystemCallError
      false
    end

    def hook(iseq)
      has_lines = Code.lines(iseq, :line).any?
      # With :line among the events, a step begun at the call still sees the first line, which shares its instruction.
      hook = TracePoint.new(:call, :return, :line) do |trace|
        next if trace.event == :line || trace.method_id.name != @name || !ThreadState.current.counts_passes? || !owned?(trace.self)

        trace.event == :call ? called(trace, iseq, has_lines) : returned(trace, iseq)
      rescue SystemStackError
        @agent.probes.out_of_stack
      end
      hook.enable(target: iseq)
      @hooks << hook
    end

    def owned?(receiver)
      return true if @owner.nil?

      types = Values.class_of(receiver).ancestors + (Module === receiver ? receiver.ancestors : [])
      types.any? { |type| "::#{Values.name_of(type)}".end_with?("::#{@owner}") }
    end

    def called(trace, iseq, has_lines)
      verify(iseq)&.then { |binding| @agent.emit('bound', { key: @key, binding: binding }) }
      state = ThreadState.current
      call = Call.new(@key, {}, state.raised)
      stopping = @agent.probes.pass(@probes, trace) do |id, hit|
        call.hits[id] = hit
        { args: arguments(trace), depth: state.calls.count { |outer| outer.hits.any? }, caller: calling_place }.compact
      end
      state.calls << call if @probes.any? { |probe| probe['trace'] }
      return if stopping.empty?

      details = { reason: 'breakpoint', sites: [@key], probes: stopping }
      has_lines ? @agent.step(Thread.current, :line, **details) : @agent.stop(details)
    end

    def returned(trace, iseq)
      state = ThreadState.current
      index = state.calls.rindex { |call| call.key == @key } or return
      call = state.calls.slice!(index..).first
      return if call.hits.empty?

      error = state.unwinding(trace, call.raised, iseq)
      outcome = error ? { threw: Values.error(error) } : { returned: Values.preview(trace.return_value) }
      call.hits.each { |id, hit| @agent.probes.result(id, outcome.merge(hit: hit)) }
    end

    def calling_place
      places = caller_locations(1, CALLER_SEARCH).reject { |place| Code.debugger?(place.path || '') }
      place = places[1]
      { function: place.base_label, file: Code.file(place.path), line: place.lineno } if place&.path
    end

    def arguments(trace)
      scope = trace.binding
      trace.parameters.filter_map(&:last).intersection(scope.local_variables).to_h do |name|
        [name, Values.preview(scope.local_variable_get(name))]
      end
    end
  end
end
