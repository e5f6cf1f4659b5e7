# frozen_string_literal: true

module BreakwaterAgent
  # This process's file of events. Nothing is buffered, so it is whole after a hang, a kill or an `exec`.
  class EventFile
    F_DUPFD = 0
    # Out of the way of the program's own descriptors, and of those that it closes by number.
    FIRST_DESCRIPTOR = 200
    MEASURE_BYTES = 1 << 20

    def self.now = Process.clock_gettime(Process::CLOCK_REALTIME, :float_millisecond)

    def initialize(folder, max_bytes)
      @folder = folder
      @max_bytes = max_bytes
      @path = File.join(folder, "#{Process.pid}-#{EventFile.now}.jsonl")
      @unmeasured = 0
      @notes = {}
      @full = false
      @io = open_file
      command = [$0, *ARGV].join(' ')
      always('process', { version: 1, pid: Process.pid, parent: Process.ppid, at: EventFile.now, command: command })
    end

    def full? = @full

    # Whole lines of JSON. They are dropped once the folder is full.
    def write(lines)
      return if @full || lines.empty?

      append(lines)
      measure if (@unmeasured += lines.bytesize) > MEASURE_BYTES
    end

    def event(*event) = write("#{Json.generate(event)}\n")
    def always(*event) = append("#{Json.generate(event)}\n")

    def note(text)
      always('note', text) unless @notes.key?(text)
      @notes[text] = true
    end

    private

    def open_file
      File.open(@path, 'ab', 0o600) do |file|
        IO.for_fd(file.fcntl(F_DUPFD, FIRST_DESCRIPTOR), 'ab', autoclose: false).tap { |io| io.close_on_exec = true }
      end
    rescue SystemCallError
      nil # The debug session is closed, and its folder gone.
    end

    def append(lines)
      @io&.syswrite(lines)
    rescue Errno::EBADF, IOError
      (@io = open_file)&.syswrite(lines)
    rescue SystemCallError
      @io = nil # The missing `end` tells the reader.
    end

    def measure
      @unmeasured = 0
      used = Dir.children(@folder).sum { |name| File.size?(File.join(@folder, name)) || 0 }
      return if used + 2 * MEASURE_BYTES < @max_bytes

      @full = true
      always('limit', 'bytes')
    end
  end
end
