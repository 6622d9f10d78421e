"""What every part of the lab needs of the machine that it runs on."""
