# frozen_string_literal: true

module BreakwaterAgent
  # A variable, or an entry or attribute below one: `qty`, `@items`, `rates[key]`, `item.price`.
  # `holder` is the path before the last part. That part is a `name`, a `literal` key, or a path for a key (`index`).
  Path = Struct.new(:text, :holder, :name, :literal, :index) do
    def uses?(variables) = holder ? holder.uses?(variables) || index&.uses?(variables) : variables.include?(name)
  end

  # What starts on one line of a method or block. Of an `if`, `while` or `case`, only the condition.
  class Statement
    attr_reader :line, :parent, :reads, :stores
    # `assigned` is the path that it always stores. A `nesting` one has statements of its own inside.
    attr_accessor :last, :body, :assigned, :nesting, :control, :check, :repeats, :ensuring, :returns

    def initialize(line, parent)
      @line = @last = line
      @parent = parent
      @reads = {}
      @stores = {}
      @ensuring = parent&.ensuring
    end

    def within?(other) = equal?(other) || parent&.within?(other)

    # In `x = if …` and `x = items.map do …`, the store comes after the statements inside.
    def stores_late? = nesting && !control

    def describe
      { line: line, end: (last if last > line), reads: (reads.keys unless reads.empty?), body: body }.compact
    end
  end

  # A method, a block or a file's top level. A block is a function of its own only where its statement did not run it.
  class Scope
    attr_reader :name, :source, :kind, :line, :last, :owner, :parameters, :statements, :blocks

    def initialize(name, source, kind, lines, owner = nil, parameters = [])
      @name = name
      @source = source
      @kind = kind
      @line, @last = lines
      # For a block: the statement in which it is written.
      @owner = owner
      @parameters = parameters
      # By each line that they span.
      @statements = {}
      @blocks = []
    end

    def one_line? = line == last
    def all_statements = statements.values + blocks.flat_map(&:all_statements)

    def describe
      top = kind.to_s if %i[main import].include?(kind)
      { name: name, file: source.file, line: line, end: last, kind: top, test: source.test?, receiver: 'self' }.compact
    end
  end
end
