"""What training and building tables need for Chinese alone."""
