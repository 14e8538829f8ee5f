# The Slack app, for Socket Mode. docs/setup.md says how to use it, and what to change for HTTP.
_metadata:
  major_version: 1
display_information:
  name: Showfresh
  description: Tells you when show data stops arriving, and answers /fresh
  background_color: "#1f4e46"
features:
  bot_user:
    display_name: Showfresh
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: false
  slash_commands:
    - command: /fresh
      description: Is the data fresh?
      usage_hint: "[feed] [show] [day], or help"
      should_escape: false
oauth_config:
  scopes:
    bot:
      - chat:write
      - commands
      # Only to look for its own post when Slack's reply is lost. Without these it posts again.
      - channels:history
      - groups:history
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - app_home_opened
  org_deploy_enabled: false
  token_rotation_enabled: false
