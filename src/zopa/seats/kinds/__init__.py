"""The kinds of agent, a file each. Every `AgentKind` that is declared here is found."""
