# frozen_string_literal: true

module BreakwaterAgent
  # A file's methods, blocks and statements, and what each statement reads and stores.
  class Source
    Node = RubyVM::AbstractSyntaxTree::Node
    Context = Struct.new(:scope, :statement, :type, :repeats, :ensuring, :taker)

    VARIABLES = %i[LVAR DVAR IVAR].freeze
    ASSIGNMENTS = %i[LASGN DASGN DASGN_CURR IASGN].freeze
    LITERALS = %i[LIT INTEGER SYM STR].freeze
    CONTROL = %i[IF UNLESS WHILE UNTIL CASE CASE2 CASE3].freeze
    # For each kind of node, the children that are statements.
    BODIES = {
      IF: [1, 2], UNLESS: [1, 2], WHILE: [1], UNTIL: [1], WHEN: [1], IN: [1], BEGIN: [0], RESCUE: [0, 2], ENSURE: [0, 1]
    }.freeze
    CHECK = /\A(assert|refute|must_|wont_|expect\z|is_expected\z|should(_not)?\z)/

    attr_reader :file, :top

    # `iseq` tells on which lines Ruby has events.
    def initialize(file, iseq, kind, test:)
      @file = file
      @test = test
      @methods = {}
      @blocks = {}
      @lines = {}
      add_lines(iseq)
      root = parse
      @top = Scope.new(kind == :main ? '<main>' : '<top>', self, kind, [1, root.last_lineno])
      statements(root.children.last, Context.new(@top))
    end

    def test? = @test
    def runs?(statement) = (statement.line..statement.last).any? { |line| @lines.key?(line) }
    def method_at(line) = @methods[line]

    def block_at(trace)
      blocks = @blocks[trace.lineno] or return
      return blocks.first if blocks.size == 1

      names = trace.parameters.filter_map { |_, name| name }
      blocks.find { |block| block.parameters.first == names.first } || blocks.first
    end

    private

    def parse
      verbose, $VERBOSE = $VERBOSE, nil
      RubyVM::AbstractSyntaxTree.parse(File.read(file, mode: 'r:bom|utf-8'))
    ensure
      $VERBOSE = verbose
    end

    def add_lines(iseq)
      iseq.trace_points.each { |line, event| @lines[line] = true if event == :line }
      iseq.each_child { |child| add_lines(child) }
    end

    def statements(node, context)
      return unless Node === node
      return node.children.each { |child| statements(child, context) } if node.type == :BLOCK
      return visit(node, context) if %i[BEGIN RESCUE ENSURE WHEN IN].include?(node.type)

      statement = statement_for(node, context)
      visit(node, context.dup.tap { |inner| inner.statement = statement })
    end

    def statement_for(node, context)
      scope, outer = context.scope, context.statement
      condition = node.children.first if CONTROL.include?(node.type)
      known = scope.statements[node.first_lineno]
      return known if known&.line == node.first_lineno

      statement = Statement.new(node.first_lineno, outer)
      statement.control = CONTROL.include?(node.type)
      statement.repeats = context.repeats
      statement.ensuring ||= context.ensuring
      statement.last = node.last_lineno unless %i[DEFN DEFS CLASS MODULE SCLASS].include?(node.type)
      statement.last = [condition&.last_lineno, statement.line].compact.max if statement.control
      statement.body = body_of(node, statement)
      statement.assigned = target_of(node)&.text unless node.type == :OP_ASGN_OR
      (statement.line..statement.last).each { |line| scope.statements[line] = statement }
      nest(outer, statement)
    end

    def nest(outer, statement)
      return statement unless outer && statement.line > outer.line

      outer.nesting = true
      # Only the header of a statement that has others inside is its own.
      outer.last = [outer.last, statement.line - 1].min
      statement
    end

    def body_of(node, statement)
      body = node.children[1] if node.type == :IF
      [body.first_lineno, body.last_lineno] if body && body.first_lineno > statement.last
    end

    def visit(node, context)
      return unless Node === node

      case node.type
      when :DEFN, :DEFS then return define(node, context)
      when :CLASS, :MODULE, :SCLASS then return open_type(node, context)
      when :SCOPE then return block(node, context)
      when :ITER then context = context.dup.tap { |inner| inner.taker = taker_of(node.children.first) }
      end
      return if context.statement && note(node, context.statement)

      node.children.each_with_index do |child, index|
        next visit(child, context) unless body?(node, child, index, context)

        inner = context.dup
        inner.repeats ||= %i[WHILE UNTIL].include?(node.type)
        inner.ensuring ||= node.type == :ENSURE && index == 1
        statements(child, inner)
      end
    end

    def body?(node, child, index, context)
      return false unless Node === child
      # The arms of `a ? b : c` and the body of `x if y` belong to the line's own statement.
      return false if context.statement && child.first_lineno <= context.statement.line

      case node.type
      when :BLOCK then true
      when :WHEN, :IN then index.positive?
      when :RESBODY then index == node.children.size - 2
      else BODIES[node.type]&.include?(index)
      end
    end

    def define(node, context)
      *, name, inner = node.children
      singleton = node.type == :DEFS || context.type&.end_with?('.')
      prefix = context.type && "#{context.type.chomp('.')}#{singleton ? '.' : '#'}"
      scope = Scope.new("#{prefix}#{name}", self, :method, [node.first_lineno, node.last_lineno])
      @methods[scope.line] ||= scope
      statements(inner.children.last, Context.new(scope, nil, context.type))
    end

    def open_type(node, context)
      type = node.type == :SCLASS ? "#{context.type}." : node.children.first.children.last.to_s
      statements(node.children.last.children.last, Context.new(context.scope, nil, type))
    end

    def block(node, context)
      locals, arguments, body = node.children
      outer = context.scope
      name = outer.name.start_with?('<') ? "<#{context.taker || 'block'}>" : "block in #{outer.name.delete_prefix('block in ')}"
      parameters = arguments ? locals.compact - assigned_in(body) : []
      scope = Scope.new(name, self, :block, [node.first_lineno, node.last_lineno], context.statement, parameters)
      (@blocks[scope.line] ||= []) << scope
      outer.blocks << scope unless scope.one_line?
      statements(body, Context.new(scope, context.statement, context.type, false, context.ensuring))
      owner = context.statement
      return unless owner && scope.one_line?

      # Such a block has no steps of its own.
      scope.statements.each_value do |inner|
        owner.reads.merge!(inner.reads.reject { |text, _| locals.include?(text[/\A\w+/]&.to_sym) })
        owner.stores.merge!(inner.stores)
      end
    end

    # Names a block outside any method by the call that takes it: `it`, `let cart`, `define_method size`.
    def taker_of(call)
      return unless call.type == :FCALL

      name, arguments = call.children
      first = arguments.children.first if arguments&.type == :LIST
      [name, *(first.children.grep(Symbol) if first && LITERALS.include?(first.type))].join(' ')
    end

    def assigned_in(node)
      return [] unless Node === node

      own = ASSIGNMENTS.include?(node.type) ? [node.children.first] : []
      own + node.children.flat_map { |child| assigned_in(child) }
    end

    # Returns whether nothing inside the node is of interest.
    def note(node, statement)
      statement.returns = true if node.type == :RETURN
      statement.check = true if @test && %i[CALL FCALL VCALL].include?(node.type) && node.children.grep(Symbol).first.match?(CHECK)
      if (target = target_of(node))
        statement.stores[target.text] = target
        statement.reads[target.text] = target if %i[OP_ASGN1 OP_ASGN2].include?(node.type)
      elsif (path = path_of(node))
        statement.reads[path.text] = path
        return VARIABLES.include?(node.type)
      end
      false
    end

    def path_of(node)
      return unless Node === node

      holder, name, arguments = node.children
      return variable(holder) if VARIABLES.include?(node.type)
      return Path.new('self', nil, :self) if node.type == :SELF
      return attribute(Path.new('self', nil, :self), holder, holder.to_s) if node.type == :VCALL
      return unless node.type == :CALL

      name == :[] ? entry(path_of(holder), arguments, 1) : (attribute(path_of(holder), name) unless arguments)
    end

    def target_of(node)
      holder, name, arguments = node.children
      case node.type
      when *ASSIGNMENTS then variable(holder)
      when :ATTRASGN then name == :[]= ? entry(path_of(holder), arguments, 2) : attribute(path_of(holder), name.to_s.chomp('=').to_sym)
      when :OP_ASGN1 then entry(path_of(holder), arguments, 1)
      when :OP_ASGN2 then attribute(path_of(holder), node.children.grep(Symbol).first)
      end
    end

    def variable(name) = (Path.new(name.to_s, nil, name) if name&.match?(/\A@?[[:alpha:]_]/))

    def attribute(holder, name, text = nil)
      Path.new(text || "#{holder.text}.#{name}", holder, name) if holder && name.match?(/\A[a-z_]\w*\z/)
    end

    def entry(holder, arguments, count)
      return unless holder && arguments&.type == :LIST && arguments.children.compact.size == count

      key = arguments.children.first
      return Path.new("#{holder.text}[#{key.children.first.inspect}]", holder, nil, key.children.first) if LITERALS.include?(key.type)

      index = path_of(key)
      Path.new("#{holder.text}[#{index.text}]", holder, nil, nil, index) if index
    end
  end
end
