# frozen_string_literal: true

# Loaded through RUBYOPT into every Ruby process of an `explain`. See docs/explain.md.
return unless ENV['BREAKWATER_RECORDING'] && File.file?(ENV['BREAKWATER_RECORDING'])

%w[installed json preview runners].each { |name| require_relative name }
Dir.glob('recorder/*.rb', base: __dir__).each { |file| require_relative file }

# What a program prints before it hangs would otherwise sit in a buffer.
$stdout.sync = true
BreakwaterAgent::Recorder.new(BreakwaterAgent::Json.parse(File.binread(ENV['BREAKWATER_RECORDING']))).start
