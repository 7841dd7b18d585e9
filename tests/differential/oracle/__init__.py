"""What dp-hybrid must report for a program, worked out by brute force."""
