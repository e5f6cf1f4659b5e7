# frozen_string_literal: true

module BreakwaterAgent
  # The line breakpoints of one file. Only the code on those lines is hooked, so the rest runs at full speed.
  class LineSites
    # In order of preference, where a line has several.
    EVENTS = %i[line return b_return].freeze

    def initialize(agent, sites)
      @agent = agent
      @sites = sites
      @places = {}
      @hooks = []
    end

    # Returns each site's binding, by key. The hooks in an earlier load of the file stay: its code may still run.
    def bind(roots)
      code = roots.flat_map { |root| Code.tree(root) }
      places = @sites.to_h { |site| [site, place(code, site['place']['line'])] }
      @places = @sites.select { |site| places[site] }.group_by { |site| places[site] }
      @places.each_key { |line, event| roots.each { |root| hook(root, line, event) } }
      places.to_h do |site, (line, _)|
        [site['key'], line ? { verified: true, line: line } : { verified: false, message: 'no code on or after this line' }]
      end
    end

    # For code that `eval` made from this file, whole or in part. Only breakpoints on its own lines move to it.
    def bind_evaluated(root)
      lines = Code.tree(root).flat_map { |iseq| Code.lines(iseq, :line) }
      found = @sites.select { |site| lines.include?(site['place']['line']) }
      places = found.group_by { |site| [site['place']['line'], :line] }
      @places = @places.transform_values { |sites| sites - found }.merge(places)
      places.each_key { |line, event| hook(root, line, event) }
      found.to_h { |site| [site['key'], { verified: true, line: site['place']['line'] }] }
    end

    def pass(trace)
      sites = @places[[trace.lineno, trace.event]] or return
      stopping = @agent.probes.pass(sites.flat_map { |site| site['probes'] }, trace)
      { reason: 'breakpoint', sites: sites.map { |site| site['key'] }, probes: stopping } if stopping.any?
    end

    def clear
      @hooks.each(&:disable)
    end

    private

    def place(code, wanted)
      points = code.flat_map(&:trace_points).select { |line, event| line >= wanted && EVENTS.include?(event) }
      line, event = points.min_by { |at, kind| [at, EVENTS.index(kind)] }
      return unless line

      # On a `def` line, what is wanted is the call, not the definition.
      method = code.find { |iseq| iseq.first_lineno == line && Code.method?(iseq) } or return [line, event]
      first = Code.lines(method, :line).first
      first && first > line ? [first, :line] : [line, :call]
    end

    def hook(root, line, event)
      hook = TracePoint.new(event) do |trace|
        state = ThreadState.current
        next if trace.lineno != line || !state.counts_passes? || (event == :line && state.shielded?)

        details = pass(trace)
        @agent.stop(details) if details
      rescue SystemStackError
        @agent.probes.out_of_stack
      end
      hook.enable(target: root, target_line: (line if event == :line))
      @hooks << hook
    rescue ArgumentError
      nil # The line is in another piece of the file.
    end
  end
end
