"""What runs: the timetable, the days on which it holds, and the places in its vehicles."""
