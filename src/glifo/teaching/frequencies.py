"""The built-in model's characters, and how often teaching draws each."""

import string

# A model takes these as its prior, so ASCII wins where shapes are close.
_GROUPS = {
    string.ascii_uppercase + string.ascii_lowercase + string.digits + string.punctuation: 1.0,
    "áéíóúàèñüöäç": 0.25,
    "âêîôûëïòùãõåß¿¡ÁÉÍÓÚÀÈÑÜÖÄÇ": 0.12,
    "ìÂÊÎÔÛËÏÌÒÙÃÕÅÆæŒœýÿÝ«»£€¥§©®°±µ¶→←↑↓•…┌┐└┘├┤┬┴┼═║╔╗╚╝░▒▓█": 0.07,
    "ðÐþÞø¢¤¬²³¹¼½¾÷·™↔—“”╠╣╦╩╬╟╢╤╧╭╮╯╰▀▄▌▐■▲▼►◄●✓": 0.035,
    "─│’–": 0.025,  # frames are also drawn in runs
    "Ø×ªº¦‘": 0.012,
}
ODDS = {character: odds for group, odds in _GROUPS.items() for character in group}
