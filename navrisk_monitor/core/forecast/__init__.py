"""From a scene to the model's outputs: the window, the features and the model."""
