"""An example plugin. Each component has its own module, so that asking for one imports only what it needs."""
