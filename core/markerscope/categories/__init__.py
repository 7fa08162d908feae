"""Gene categories by Huang and Chow (2007), and their evidence."""
