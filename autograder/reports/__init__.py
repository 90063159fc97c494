"""What students and the instructor read: feedback, status and the class report."""
