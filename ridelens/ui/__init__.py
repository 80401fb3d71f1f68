"""What pages are built from: the frame, controls, links and blocks of text."""
