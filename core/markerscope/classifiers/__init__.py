"""The paper's four classifiers (section 6). Each serves both the sweep and the final model."""
