# frozen_string_literal: true

module BreakwaterAgent
  # Runs conditions, hit counts, records and logs inside the program, so that a pass costs no round trip.
  class Probes
    Tally = Struct.new(:passes, :hits, :errors, :timed, :timed_until, :error, :sent)
    REPORT_SECONDS = 0.1

    def initialize(agent)
      @agent = agent
      @tallies = {}
      @reported_at = 0
      @skipped = []
    end

    # One pass. Returns the ids of the probes that stop. For a traced call, the block gives its arguments and depth.
    def pass(probes, trace, &call)
      events = []
      stopping = ThreadState.current.busy { probes.select { |probe| run(probe, trace, events, &call) } }
      @agent.emit('probes', { events: events }) if events.any?
      flush if Latch.now - @reported_at > REPORT_SECONDS
      ids = stopping.map { |probe| probe['id'] }
      return ids unless ThreadState.current.evaluating?

      @skipped |= ids
      []
    end

    # A hook needs some stack of its own. There is none left to send an event either, so that waits.
    def out_of_stack
      @out_of_stack = true
    end

    def result(id, outcome)
      @agent.emit('probes', { events: [counts(id).merge(result: outcome)] })
    end

    def flush
      @reported_at = Latch.now
      events = @tallies.to_a.filter_map { |id, tally| counts(id) if tally.sent != tally.passes }
      @agent.emit('probes', { events: events }) if events.any?
      @agent.emit('tracingLost', { cause: 'the stack was too deep for a breakpoint to run' }) if @out_of_stack
      @out_of_stack = false
    end

    # After an evaluation.
    def report_skipped_stops
      flush
      @skipped.each do |id|
        @agent.emit('note', { message: "The expression passed breakpoint #{id}, which cannot stop inside an evaluation.", again: true })
      end
      @skipped = []
    end

    private

    def run(probe, trace, events)
      id = probe['id']
      tally = @tallies[id] ||= Tally.new(0, 0, 0, 0, 0)
      began = Latch.now
      tally.passes += 1
      errors = tally.errors
      matched = holds?(probe['condition'], trace, tally) && matches?(probe['hit'], hit = tally.hits += 1)
      notes = matched ? notes(probe, trace) : {}
      notes[:call] = yield(id, hit) if matched && probe['trace'] && block_given?
      add_time(tally, began)
      first = tally.passes == 1 || (errors.zero? && tally.errors == 1)
      events << counts(id).merge(notes, matched ? { hits: hit } : {}) if first || notes.any?
      matched && probe['stops']
    end

    # Threads can be in the probe at once, and that time counts once.
    def add_time(tally, began)
      now = Latch.now
      tally.timed += now - (began > tally.timed_until ? began : tally.timed_until)
      tally.timed_until = now
    end

    def holds?(condition, trace, tally)
      condition.nil? || trace.binding.eval(condition, '(condition)')
    rescue StandardError, ScriptError, SystemStackError => e
      tally.errors += 1
      tally.error ||= Values.error(e)
      false
    end

    def matches?(rule, hits)
      return true unless rule

      rule['op'] == '%' ? (hits % rule['n']).zero? : hits.public_send(rule['op'], rule['n'])
    end

    def notes(probe, trace)
      {
        values: probe['record']&.map { |expression| show(expression, trace) },
        log: probe['log']&.map { |part| part['text'] || show(part['expression'], trace, bare: true) }&.join
      }.compact
    end

    def show(expression, trace, bare: false)
      value = trace.binding.eval(expression, '(expression)')
      bare && String === value ? Values.utf8(value[0, Values.limits['textPage']]) : Values.preview(value)
    rescue StandardError, ScriptError, SystemStackError => e
      "<error: #{Values.error(e)}>"
    end

    def counts(id)
      tally = @tallies[id]
      tally.sent = tally.passes
      timed = (tally.timed * 1000).to_i
      { id: id, passes: tally.passes, hits: tally.hits, timedMs: timed, errors: tally.errors, error: tally.error }.compact
    end
  end
end
