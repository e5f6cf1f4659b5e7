def step(x)
  if x.negative?
    raise 'never'
  end
  (x * 31 + 7) % 1009
end

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC, :float_millisecond)

began = now
total = 0
(1009 * 2000).times { |i| total += step(i) }
raise "wrong total: #{total}" unless total == 2000 * 1009 * 1008 / 2

puts "TOOK #{now - began} ms"
$stdout.flush
