export const STARTING_ROLES: readonly string[] = ['user', 'analyst', 'admin'];

export const STARTING_POLICY = `# Only an allow rule grants a call. A tool without annotations counts as destructive.
version: 1
allow:
  - name: users-read
    roles: [user]
    tools: ["*"]
    annotations: { readOnly: true }
  - name: analysts-do-no-harm
    roles: [analyst]
    tools: ["*"]
    annotations: { destructive: false }
  - name: admins-do-everything
    roles: [admin]
    tools: ["*"]
    resources: ["*"]
    prompts: ["*"]
limits:
  perCaller: 600/min # All requests of one caller.
  perTool: 60/min # One caller's calls of one tool.
  # An agent that reads a repository meets perTool. Give such a tool its own rate, below perCaller:
  # tools:
  #   files/read_text_file: 300/min
`;
