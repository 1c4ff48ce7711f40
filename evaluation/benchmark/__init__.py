"""Speed beside a plain baseline. `lastro benchmark` runs it on a throwaway installation."""
