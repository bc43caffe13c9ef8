# The chat page comes from Vite, which is another origin.
cors:
  origins: [http://localhost:5173]
