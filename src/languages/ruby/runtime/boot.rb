# frozen_string_literal: true

# Loaded through RUBYOPT into every Ruby process of a launch: starts an rdbg session that connects to Breakwater.
return unless ENV['BREAKWATER_RUBY_SOCKET'] && File.socket?(ENV['BREAKWATER_RUBY_SOCKET'])

require_relative 'debug_gem'

unless RUBY_ENGINE == 'ruby' && Process.respond_to?(:_fork) && BreakwaterAgent::DebugGem.load
  # The driver tells the caller what to install.
  File.write("#{ENV['BREAKWATER_RUBY_SOCKET']}.unfit", RUBY_DESCRIPTION)
  exit!(1)
end

%w[installed preview runners].each { |name| require_relative name }
Dir.glob('agent/*.rb', base: __dir__).each { |file| require_relative file }
require_relative 'json'
require_relative 'own_threads'
require_relative 'connection'

# Output to a pipe would otherwise sit in a buffer while the program is paused.
$stdout.sync = true
BreakwaterAgent::Connection.start(ENV['BREAKWATER_RUBY_SOCKET'])
