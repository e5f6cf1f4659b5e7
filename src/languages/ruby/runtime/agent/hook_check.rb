# frozen_string_literal: true

module BreakwaterAgent
  # The agent overrides and reads private parts of rdbg, which any release may rename. This finds those that are gone.
  module HookCheck
    CONSEQUENCE = 'stops may be missed or may hang'
    METHODS = {
      DEBUGGER__::ThreadClient => %i[suspend << on_pause on_trap on_load show_src show_frames],
      DEBUGGER__::Session => %i[waiting_thread_clients ask_thread_client]
    }.freeze
    SESSION_FIELDS = %i[@tc @tc_id @th_clients @q_evt @thread_stopper].freeze

    class << self
      # As the body of a `hookMissed` event, or nil when every hook holds.
      def miss
        gone = METHODS.flat_map { |type, names| names.reject { |name| type.instance_method(name).super_method } }
        gone += SESSION_FIELDS - DEBUGGER__::SESSION.instance_variables
        return if gone.empty?

        { tool: 'rdbg', version: Installed.gem_version(Code::RDBG_FOLDER), consequence: "#{CONSEQUENCE} (it has no #{gone.join(', ')})" }
      end
    end
  end
end
