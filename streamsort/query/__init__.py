"""What a user asks for, as plain data, and the planner that makes a pipeline of it."""
