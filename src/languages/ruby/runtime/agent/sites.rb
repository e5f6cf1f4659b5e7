# frozen_string_literal: true

module BreakwaterAgent
  # All the breakpoints of one process.
  class Sites
    def initialize(agent)
      @agent = agent
      @files = {}
      @functions = []
    end

    def replace_lines(file, sites)
      @files.delete(file)&.clear
      return [] if sites.empty?

      lines = LineSites.new(@agent, sites)
      @files = @files.merge(file => lines)
      roots = Code.loaded { |iseq| iseq.absolute_path.b == file.b }
      return sites.map { { verified: false, pending: true } } if roots.empty?

      @agent.emit('loaded', { file: file })
      lines.bind(roots).values
    end

    def replace_functions(sites)
      @functions.each(&:clear)
      @functions = sites.map { |site| FunctionSite.new(@agent, site) }
      @functions.map(&:bind_loaded)
    end

    def loaded(file, root)
      bindings = @functions.to_h { |function| [function.key, function.bind(Code.methods_named(function.name, root))] }
      if (lines = @files[file])
        @agent.emit('loaded', { file: file })
        bindings.merge!(lines.bind([root]))
      end
      bindings.compact.each { |key, binding| @agent.emit('bound', { key: key, binding: binding }) }
    end

    # Rack, Bundler and many templates read a file and pass its text to `eval`.
    def evaluated(root)
      file = Code.file(root.path)
      lines = @files[file] or return
      @agent.emit('loaded', { file: file })
      lines.bind_evaluated(root).each { |key, binding| @agent.emit('bound', { key: key, binding: binding }) }
    end

    # Runs the breakpoints on the line of this event, and returns the details of their stop, if they stop.
    def pass_line(trace)
      @files[Code.file(trace.path)]&.pass(trace)
    end

    def clear
      [*@files.values, *@functions].each(&:clear)
      @files = {}
      @functions = []
    end
  end
end
