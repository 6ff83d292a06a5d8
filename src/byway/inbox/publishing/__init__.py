"""Takes accepted work out of the inbox: into a commit, a branch, a pull request or an issue."""
